#include "transport/btl/sm/ring.h"

#include <algorithm>
#include <bit>

namespace halyard::btl::sm {
namespace {

constexpr int reports_per_lap = 8;
// Below this, special stores take longer to start than they could save.
constexpr std::size_t smallest_tuned_payload = 1 * KiB;
// Odd, so that it does not keep hitting the same fragment of equal messages.
constexpr int payloads_per_timing = 13;

std::size_t cell_count(std::size_t ring_size) { return std::clamp<std::size_t>(ring_size / 512, 64, 512); }

std::size_t bytes_start(std::size_t ring_size) { return sizeof(RingHead) + cell_count(ring_size) * sizeof(Cell); }

std::uint8_t class_of(const Payload& payload) {
  const int by_size =
      std::min(static_cast<int>(std::bit_width(payload.size / (2 * KiB)) + 1) / 2, payload_classes / 2 - 1);
  return static_cast<std::uint8_t>(2 * by_size + (payload.buffer->is_contiguous() ? 0 : 1));
}

constexpr std::size_t timing_offset = Cell::capacity - sizeof(Timing);

}  // namespace

std::size_t RingCursor::memory_size(std::size_t ring_size) { return bytes_start(ring_size) + ring_size; }

RingCursor::RingCursor(Mapping memory, std::size_t ring_size, SleepState& other_side)
    : memory_(std::move(memory)),
      cells_(reinterpret_cast<Cell*>(memory_.get() + sizeof(RingHead))),
      cell_mask_(cell_count(ring_size) - 1),
      other_side_(&other_side),
      bytes_(memory_.get() + bytes_start(ring_size)),
      byte_mask_(ring_size - 1) {}

RingWriter::RingWriter(Mapping memory, std::size_t ring_size, SleepState& reader)
    : RingCursor(std::move(memory), ring_size, reader),
      cell_limit_(cell_mask_ + 1),
      byte_limit_(ring_size),
      measures_(kinds_of_stores > 1 && !forced_stores()) {
  stores_.fill(forced_stores().value_or(Stores{}));
}

bool RingWriter::find_room(std::uint64_t byte_end) {
  const Feedback& feedback = head().feedback;
  // Acquire, against the reader's release in `report`: it has finished with what is about to be overwritten.
  cell_limit_ = feedback.cells_read.load(std::memory_order_acquire) + cell_mask_ + 1;
  byte_limit_ = feedback.bytes_read.load(std::memory_order_acquire) + byte_mask_ + 1;
  for (int i = 0; measures_ && i < payload_classes; ++i)
    stores_[i] = feedback.stores[i].load(std::memory_order_relaxed);
  return cells_passed_ < cell_limit_ && byte_end <= byte_limit_;
}

bool RingWriter::try_write(Bytes header, const Payload& payload) {
  const bool fits_in_cell = header.size() + payload.size <= Cell::capacity;
  const std::uint64_t byte_end = fits_in_cell ? 0 : end_of_payload(payload.size);
  if ((cells_passed_ == cell_limit_ || byte_end > byte_limit_) && !find_room(byte_end)) return false;

  // The cell is written last and in one go, since each poll of the reader's takes its line away again.
  Cell& next = cell(cells_passed_);
  const bool is_timed = !fits_in_cell && write_payload(payload, header.size() <= timing_offset ? &next : nullptr);
  if (fits_in_cell) payload.copy_to(next.body + header.size());
  std::memcpy(next.body, header.data(), header.size());
  publish(next, header.size(), payload.size, is_timed);
  return true;
}

bool RingWriter::write_payload(const Payload& payload, Cell* room_for_timing) {
  std::byte* const to = pass_payload(payload.size);
  if (payload.size < smallest_tuned_payload) {
    payload.copy_to(to);
    return false;
  }
  const std::uint8_t payload_class = class_of(payload);
  const Stores stores = stores_[payload_class];
  if (!measures_ || room_for_timing == nullptr || ++untimed_[payload_class] < payloads_per_timing) {
    store_payload(stores, payload, to);
    return false;
  }
  untimed_[payload_class] = 0;
  const std::int64_t began = now_ns();
  store_payload(stores, payload, to);
  std::atomic_thread_fence(std::memory_order_seq_cst);  // Stores that are still queued are part of the cost.
  const Timing timing{static_cast<std::uint32_t>(now_ns() - began), payload_class, stores};
  std::memcpy(room_for_timing->body + timing_offset, &timing, sizeof timing);
  return true;
}

RingReader::RingReader(Mapping memory, std::size_t ring_size, SleepState& writer)
    : RingCursor(std::move(memory), ring_size, writer), writer_(head().writer) {}

void RingReader::deliver_from_bytes(const Cell& next, Sink& sink) {
  const Bytes payload(pass_payload(next.payload_size), next.payload_size);
  const std::int64_t began = next.is_timed != 0 ? now_ns() : 0;
  sink.on_fragment(writer_, {next.body, next.header_size}, payload);
  if (next.is_timed != 0) {
    const auto timing = load<Timing>(next.body + timing_offset);
    const auto both_sides = static_cast<float>(now_ns() - began + timing.nanoseconds);
    if (choosers_.empty()) choosers_.assign(payload_classes, Chooser(kinds_of_stores));
    Chooser& chooser = choosers_[timing.payload_class];
    const int before = chooser.choice();
    chooser.record(static_cast<int>(timing.stores), both_sides / static_cast<float>(payload.size()));
    if (chooser.choice() != before) {
      head().feedback.stores[timing.payload_class].store(static_cast<Stores>(chooser.choice()),
                                                         std::memory_order_relaxed);
    }
  }
  if (bytes_passed_ >= report_at_byte_) report();
}

void RingReader::report() {
  head().feedback.cells_read.store(cells_passed_, std::memory_order_release);
  head().feedback.bytes_read.store(bytes_passed_, std::memory_order_release);
  report_at_cell_ = cells_passed_ + (cell_mask_ + 1) / reports_per_lap;
  report_at_byte_ = bytes_passed_ + (byte_mask_ + 1) / reports_per_lap;
  other_side_->wake_if_asleep();
}

}  // namespace halyard::btl::sm
