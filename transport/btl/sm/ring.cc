#include "transport/btl/sm/ring.h"

#include <algorithm>

namespace halyard::btl::sm {
namespace {

constexpr int reports_per_lap = 8;
constexpr std::size_t largest_short_payload = 1 * KiB;
constexpr std::size_t surely_a_part = 16 * KiB;
constexpr std::size_t look_ahead = 4 * KiB;
// Prefetching hides the start of a short copy, but only delays a long one.
constexpr std::size_t largest_prefetched_payload = 6 * KiB;
constexpr std::size_t timing_offset = Cell::capacity - sizeof(Timing);

std::size_t cell_count(std::size_t ring_size) { return std::clamp<std::size_t>(ring_size / 512, 64, 512); }

std::size_t bytes_start(std::size_t ring_size) {
  return round_up(sizeof(RingHead) + cell_count(ring_size) * sizeof(Cell), 4 * KiB);
}

}  // namespace

std::size_t RingCursor::memory_size(std::size_t ring_size) { return bytes_start(ring_size) + ring_size; }

RingCursor::RingCursor(Mapping memory, std::size_t ring_size, SleepState& other_side, Baton& baton)
    : memory_(std::move(memory)),
      cells_(reinterpret_cast<Cell*>(memory_.get() + sizeof(RingHead))),
      cell_mask_(cell_count(ring_size) - 1),
      other_side_(&other_side),
      baton_(&baton),
      bytes_(memory_.get() + bytes_start(ring_size)),
      byte_mask_(ring_size - 1) {}

RingWriter::RingWriter(Mapping memory, std::size_t ring_size, SleepState& reader, Baton& baton)
    : RingCursor(std::move(memory), ring_size, reader, baton), cell_limit_(cell_mask_ + 1), byte_limit_(ring_size) {
  if (baton.own_author == Baton::lower_author) baton.held = &head().baton;
}

bool RingWriter::find_room(std::uint64_t byte_end) {
  baton_->end_rest();
  const Feedback& feedback = head().feedback;
  // Acquire, against the reader's release in `report`: it has finished with what is about to be overwritten.
  cell_limit_ = feedback.cells_read.load(std::memory_order_acquire) + cell_mask_ + 1;
  byte_limit_ = feedback.bytes_read.load(std::memory_order_acquire) + byte_mask_ + 1;
  return cells_passed_ < cell_limit_ && byte_end <= byte_limit_;
}

bool RingWriter::try_write(Bytes header, const Payload& payload) {
  const bool fits_in_cell = header.size() + payload.size <= Cell::capacity;
  const std::uint64_t byte_end = fits_in_cell ? 0 : end_of_payload(payload.size);
  if ((cells_passed_ == cell_limit_ || byte_end > byte_limit_) && !find_room(byte_end)) return false;

  // The cell is written last and in one go, since each poll of the reader's takes its line away again.
  Cell& next = fits_in_cell ? next_cell() : cell(cells_passed_);
  bool is_timed = false;
  if (fits_in_cell) {
    payload.copy_to(next.body + header.size());
  } else {
    if (payload.size <= largest_short_payload) {
      // The reader watches all these lines. Asking for them together costs one miss, and storing to them several.
      prefetch_for_write(&next);
      for_lines_ahead(payload.size, [](const std::byte* line) { prefetch_for_write(line); });
    } else if (payload.size > largest_prefetched_payload) {
      // The reader is probably busy with the part before, and leaves the line here until it is written.
      prefetch_for_write(&next);
    }
    std::byte* const timing = header.size() <= timing_offset ? next.body + timing_offset : nullptr;
    is_timed = stores_.write(payload, pass_payload(payload.size), head().feedback.advice, timing);
  }
  copy_few(next.body, header.data(), header.size());
  publish(next, header.size(), payload.size, is_timed);
  return true;
}

RingReader::RingReader(Mapping memory, std::size_t ring_size, SleepState& writer, Baton& baton)
    : RingCursor(std::move(memory), ring_size, writer, baton), writer_(head().writer) {
  if (baton.peer_author == Baton::lower_author) baton.awaited = &head().baton;
}

bool RingReader::deliver_from_bytes(const Cell& next, Sink& sink) {
  const Bytes payload(pass_payload(next.payload_size), next.payload_size);
  const std::int64_t began = next.is_timed ? now_ns() : 0;
  if (payload.size() <= largest_prefetched_payload) {
    for (std::size_t at = 0; at < payload.size(); at += cache_line) __builtin_prefetch(&payload[at]);
  }
  const bool wants_more = sink.on_fragment(writer_, {next.body, next.header_size}, payload);
  if (next.is_timed) {
    judge_.record(load<Timing>(next.body + timing_offset), now_ns() - began, payload.size(), head().feedback.advice);
  }
  if (payload.size() <= largest_short_payload) last_short_payload_ = next.payload_size;
  if (payload.size() > largest_short_payload && (wants_more || payload.size() >= surely_a_part)) {
    // The next part of the message is probably written by now, and its misses can overlap its cell's.
    __builtin_prefetch(&cell(cells_passed_ + 1));
    for_lines_ahead(look_ahead, [](const std::byte* line) { __builtin_prefetch(line); });
  }
  if (bytes_passed_ >= report_at_byte_) report();
  return wants_more;
}

void RingReader::report() {
  head().feedback.cells_read.store(cells_passed_, std::memory_order_release);
  head().feedback.bytes_read.store(bytes_passed_, std::memory_order_release);
  report_at_cell_ = cells_passed_ + (cell_mask_ + 1) / reports_per_lap;
  report_at_byte_ = bytes_passed_ + (byte_mask_ + 1) / reports_per_lap;
  other_side_->wake_if_asleep();
}

}  // namespace halyard::btl::sm
