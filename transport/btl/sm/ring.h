#pragma once

// A ring carries fragments from one process to one other, with no lock and no atomic read-modify-write.
//
// Each fragment takes one cell, a cache line that holds its stamp, its header and a small payload, so that a small
// message costs the reader a single miss. Larger payloads lie in a ring of bytes beside the cells, at places that both
// sides work out alike. Only stamps are ever polled, so old payload cannot be taken for a new fragment.

#include <array>
#include <atomic>
#include <cstdint>

#include "runtime/cpu.h"
#include "transport/btl/btl.h"
#include "transport/btl/chooser.h"
#include "transport/btl/sm/segment.h"
#include "transport/btl/sm/stores.h"

namespace halyard::btl::sm {

struct alignas(cache_line) Cell {
  static constexpr std::size_t capacity = max_header_size;

  /// The low bits of the count of fragments, this one included. Written last, with release.
  std::atomic<std::uint16_t> stamp;
  std::uint8_t header_size;
  /// If not 0, the writer timed its copy; see `Timing`.
  std::uint8_t is_timed;
  std::uint32_t payload_size;
  std::byte body[capacity];
};
static_assert(sizeof(Cell) == cache_line);

/// At the end of a timed cell's body.
struct Timing {
  std::uint32_t nanoseconds;
  std::uint8_t payload_class;
  Stores stores;
};

/// Payloads of like size and contiguity share a choice of stores.
inline constexpr int payload_classes = 8;

/// What the reader tells the writer. It changes a few times per lap.
struct alignas(2 * cache_line) Feedback {
  std::atomic<std::uint64_t> cells_read;
  std::atomic<std::uint64_t> bytes_read;
  std::array<std::atomic<Stores>, payload_classes> stores;
};

/// The start of a ring's memory. The cells follow, then the bytes.
struct RingHead {
  Offset older_ring;
  PeerId writer;
  int writer_local_rank;
  Feedback feedback;
};

/// One side's view of a ring and its position in it.
class RingCursor {
 public:
  /// `ring_size` is a power of two.
  static std::size_t memory_size(std::size_t ring_size);
  /// The reader reports its position at each eighth of a lap, so a fragment of this size always finds room in the end.
  static std::size_t largest_payload(std::size_t ring_size) { return ring_size / 4; }

  RingHead& head() const { return *reinterpret_cast<RingHead*>(memory_.get()); }

 protected:
  RingCursor(Mapping memory, std::size_t ring_size, SleepState& other_side);

  Cell& cell(std::uint64_t position) const { return cells_[position & cell_mask_]; }
  std::uint16_t next_stamp() const { return static_cast<std::uint16_t>(cells_passed_ + 1); }

  /// The position after the next payload. That takes whole cache lines, and starts a new lap where it would wrap.
  std::uint64_t end_of_payload(std::size_t size) const {
    const std::size_t to_lap_end = byte_mask_ + 1 - (bytes_passed_ & byte_mask_);
    return bytes_passed_ + (size > to_lap_end ? to_lap_end : 0) + round_up(size, cache_line);
  }
  std::byte* pass_payload(std::size_t size) {
    bytes_passed_ = end_of_payload(size);
    return bytes_ + ((bytes_passed_ - round_up(size, cache_line)) & byte_mask_);
  }

  Mapping memory_;
  Cell* cells_;
  std::uint64_t cell_mask_;
  std::uint64_t cells_passed_ = 0;
  SleepState* other_side_;
  std::byte* bytes_;
  std::uint64_t byte_mask_;
  std::uint64_t bytes_passed_ = 0;
};

class RingWriter : public RingCursor {
 public:
  RingWriter(Mapping memory, std::size_t ring_size, SleepState& reader);

  /// The inlined send. The header and `size` bytes have to fit in a cell.
  template <class Header>
  bool try_write_small(const Header& header, const std::byte* payload, std::size_t size) {
    if (cells_passed_ == cell_limit_ && !find_room(0)) [[unlikely]]
      return false;
    Cell& next = cell(cells_passed_);
    std::memcpy(next.body, &header, sizeof header);
    copy_few(next.body + sizeof header, payload, size);
    publish(next, sizeof header, size, false);
    return true;
  }

  bool try_write(Bytes header, const Payload& payload);

 private:
  /// In a burst, taking lines from the reader ahead of time keeps the stores from queueing behind misses.
  static constexpr std::uint64_t prefetch_distance = 8;

  void publish(Cell& next, std::size_t header_size, std::size_t payload_size, bool is_timed) {
    next.header_size = static_cast<std::uint8_t>(header_size);
    next.is_timed = is_timed ? 1 : 0;
    next.payload_size = static_cast<std::uint32_t>(payload_size);
    next.stamp.store(next_stamp(), std::memory_order_release);
    prefetch_for_write(&cell(++cells_passed_ + prefetch_distance));
    other_side_->wake_if_asleep();
  }
  /// Reads the feedback. Whether there is now a cell, and room for bytes up to `byte_end`.
  bool find_room(std::uint64_t byte_end);
  /// Whether the copy was timed.
  bool write_payload(const Payload& payload, Cell* room_for_timing);

  std::uint64_t cell_limit_;
  std::uint64_t byte_limit_;
  std::array<Stores, payload_classes> stores_{};
  std::array<std::uint8_t, payload_classes> untimed_{};
  bool measures_;
};

class RingReader : public RingCursor {
 public:
  RingReader(Mapping memory, std::size_t ring_size, SleepState& writer);

  bool has_fragment() const { return cell(cells_passed_).stamp.load(std::memory_order_acquire) == next_stamp(); }

  /// Call when `has_fragment`.
  void deliver(Sink& sink) {
    const Cell& next = cell(cells_passed_++);
    const Bytes header(next.body, next.header_size);
    if (header.size() + next.payload_size <= Cell::capacity) {
      sink.on_fragment(writer_, header, {next.body + header.size(), next.payload_size});
    } else {
      deliver_from_bytes(next, sink);
    }
    if (cells_passed_ >= report_at_cell_) [[unlikely]]
      report();
  }

 private:
  void deliver_from_bytes(const Cell& next, Sink& sink);
  void report();

  PeerId writer_;
  std::uint64_t report_at_cell_ = 0;
  std::uint64_t report_at_byte_ = 0;
  std::vector<Chooser> choosers_;  ///< By payload class; made on first use.
};

}  // namespace halyard::btl::sm
