#pragma once

// A ring carries fragments from one process to one other, with no lock and no atomic read-modify-write.
//
// Each fragment takes one cell, a cache line that holds its header and a small payload, so that a small message costs
// the reader a single miss. Larger payloads lie in a ring of bytes beside the cells, at places that both sides work out
// alike. Only the cells' marks are ever polled, so old payload cannot be taken for a new fragment.

#include <array>
#include <atomic>
#include <cstdint>

#include "runtime/cpu.h"
#include "transport/btl/btl.h"
#include "transport/btl/sm/segment.h"
#include "transport/btl/sm/store_tuning.h"

namespace halyard::btl::sm {

struct alignas(cache_line) Cell {
  static constexpr std::size_t capacity = max_header_size;

  /// Which fragment this is: the low bits of its position in the ring, and in a baton its author. Never 0. It is
  /// written last, with release.
  std::atomic<std::uint16_t> mark;
  std::uint8_t header_size;
  bool is_timed;  ///< Whether the body ends with a `Timing`.
  std::uint32_t payload_size;
  std::byte body[capacity];
};
static_assert(sizeof(Cell) == cache_line);

/// One more cell, which two processes take turns to write: whoever has last read a fragment from it may put its next
/// small one there. A reply then needs only the line that its request has just brought over, which saves a third of the
/// latency of a dialogue. Its mark says in front of which of the ring's cells it belongs.
///
/// Where messages cross, both sides would poll the one line and slow each other. So when the lower rank sees that, it
/// keeps the baton unused for about a lap of its ring.
///
/// This is one process's view of it, shared by its reader and its writer for that peer.
struct Baton {
  static constexpr std::uint16_t lower_author = 1U << 15U;
  static constexpr std::uint16_t higher_author = 1U << 14U;
  static inline constinit Cell never_marked{};

  Cell* held = nullptr;           ///< While it is this process's turn.
  Cell* awaited = &never_marked;  ///< While it is the peer's.
  Cell* resting = nullptr;
  std::uint16_t own_author = 0;
  std::uint16_t peer_author = 0;
  bool was_crossed = false;  ///< Whether the ring has brought something since the baton was passed.

  void pass() {
    awaited = std::exchange(held, nullptr);
    was_crossed = false;
  }
  void take() { (was_crossed && own_author == lower_author ? resting : held) = std::exchange(awaited, &never_marked); }
  void end_rest() {
    if (resting != nullptr) held = std::exchange(resting, nullptr);
  }
};

/// What the reader tells the writer. It changes a few times per lap.
struct alignas(2 * cache_line) Feedback {
  std::atomic<std::uint64_t> cells_read;
  std::atomic<std::uint64_t> bytes_read;
  StoreAdvice advice;
};

/// The start of a ring's memory. The cells follow, then the bytes.
struct RingHead {
  Offset older_ring;
  PeerId writer;
  int writer_local_rank;
  Feedback feedback;
  /// Used in the ring from the lower rank to the higher, and the lower has the first turn.
  alignas(2 * cache_line) Cell baton;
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
  RingCursor(Mapping memory, std::size_t ring_size, SleepState& other_side, Baton& baton);

  Cell& cell(std::uint64_t position) const { return cells_[position & cell_mask_]; }
  /// It differs from lap to lap, as there are fewer cells than it has values.
  std::uint16_t next_mark() const { return static_cast<std::uint16_t>((cells_passed_ & 0xfffU) | 0x1000U); }

  /// The position after the next payload. That takes whole cache lines, and starts a new lap where it would wrap.
  std::uint64_t end_of_payload(std::size_t size) const {
    const std::size_t to_lap_end = byte_mask_ + 1 - (bytes_passed_ & byte_mask_);
    return bytes_passed_ + (size > to_lap_end ? to_lap_end : 0) + round_up(size, cache_line);
  }
  std::byte* pass_payload(std::size_t size) {
    bytes_passed_ = end_of_payload(size);
    return bytes_ + ((bytes_passed_ - round_up(size, cache_line)) & byte_mask_);
  }

  /// Calls `touch` on each line that a payload of this size would take next.
  void for_lines_ahead(std::size_t size, const auto& touch) const {
    for (std::size_t at = 0; at < size; at += cache_line) touch(bytes_ + ((bytes_passed_ + at) & byte_mask_));
  }

  Mapping memory_;
  Cell* cells_;
  std::uint64_t cell_mask_;
  std::uint64_t cells_passed_ = 0;
  SleepState* other_side_;
  Baton* baton_;
  std::byte* bytes_;
  std::uint64_t byte_mask_;
  std::uint64_t bytes_passed_ = 0;
};

class RingWriter : public RingCursor {
 public:
  RingWriter(Mapping memory, std::size_t ring_size, SleepState& reader, Baton& baton);

  /// The inlined send. The header and `size` bytes have to fit in a cell.
  template <class Header>
  [[gnu::always_inline]] bool try_write_small(const Header& header, const std::byte* payload, std::size_t size) {
    if (cells_passed_ == cell_limit_ && !find_room(0)) [[unlikely]]
      return false;
    Cell& next = next_cell();
    std::memcpy(next.body, &header, sizeof header);
    copy_few(next.body + sizeof header, payload, size);
    publish(next, sizeof header, size, false);
    return true;
  }

  bool try_write(Bytes header, const Payload& payload);

 private:
  /// In a burst, taking lines from the reader ahead of time keeps the stores from queueing behind misses.
  static constexpr std::uint64_t prefetch_distance = 16;

  Cell& next_cell() const { return baton_->held != nullptr ? *baton_->held : cell(cells_passed_); }

  [[gnu::always_inline]] void publish(Cell& next, std::size_t header_size, std::size_t payload_size, bool is_timed) {
    const bool is_baton = &next == baton_->held;
    const auto mark = static_cast<std::uint16_t>(next_mark() | (is_baton ? baton_->own_author : 0));
    next.header_size = static_cast<std::uint8_t>(header_size);
    next.is_timed = is_timed;
    next.payload_size = static_cast<std::uint32_t>(payload_size);
    next.mark.store(mark, std::memory_order_release);
    if (is_baton) {
      baton_->pass();
    } else {
      prefetch_for_write(&cell(++cells_passed_ + prefetch_distance));
    }
    other_side_->wake_if_asleep();
  }
  /// Reads the feedback. Whether there is now a cell, and room for bytes up to `byte_end`.
  bool find_room(std::uint64_t byte_end);

  std::uint64_t cell_limit_;
  std::uint64_t byte_limit_;
  StoreSelector stores_;
};

class RingReader : public RingCursor {
 public:
  RingReader(Mapping memory, std::size_t ring_size, SleepState& writer, Baton& baton);

  /// Null if nothing has arrived.
  Cell* next_fragment() const {
    // The ring first: if that shows a fragment, a baton that was written before it shows too.
    Cell& in_ring = cell(cells_passed_);
    const bool is_in_ring = in_ring.mark.load(std::memory_order_acquire) == next_mark();
    if (baton_->awaited->mark.load(std::memory_order_acquire) == (next_mark() | baton_->peer_author))
      return baton_->awaited;
    return is_in_ring ? &in_ring : nullptr;
  }

  /// Call before looking for a fragment. If its payload is as short as the last, both then come over at once.
  void prefetch_short_payload() const {
    for_lines_ahead(last_short_payload_, [](const std::byte* line) { __builtin_prefetch(line); });
  }

  /// Returns what the sink does.
  [[gnu::always_inline]] bool deliver(Cell& next, Sink& sink) {
    const Bytes header(next.body, next.header_size);
    last_short_payload_ = 0;
    const bool is_in_cell = header.size() + next.payload_size <= Cell::capacity;
    const bool wants_more = is_in_cell
                                ? sink.on_fragment(writer_, header, {next.body + header.size(), next.payload_size})
                                : deliver_from_bytes(next, sink);
    if (&next == baton_->awaited) {
      baton_->take();
    } else {
      baton_->was_crossed = true;
      if (++cells_passed_ >= report_at_cell_) [[unlikely]]
        report();
    }
    return wants_more;
  }

 private:
  bool deliver_from_bytes(const Cell& next, Sink& sink);
  void report();

  PeerId writer_;
  std::uint32_t last_short_payload_ = 0;
  std::uint64_t report_at_cell_ = 0;
  std::uint64_t report_at_byte_ = 0;
  StoreJudge judge_;
};

}  // namespace halyard::btl::sm
