#include "transport/btl/sm/area.h"

#include <sched.h>
#include <sys/mman.h>

#include <algorithm>
#include <bit>

#include "runtime/wait/patience.h"

namespace halyard::btl::sm {
namespace {

// Short posts keep to the start of the ring, so that they touch few pages.
constexpr std::size_t shortest_lap = 32 * KiB;
constexpr std::size_t posts_per_lap = 32;
// Giving back less than this costs a short-lived communicator more than it saves.
constexpr std::size_t ring_use_worth_discarding = 16 * KiB;
constexpr std::size_t smallest_timed_copy = 1 * KiB;
constexpr int bits_for_sleepers = 64;
constexpr Stamp shortest_burst = 4 * Area::step_limit;
constexpr Stamp head_start_ns_per_call = 200;
constexpr Stamp longest_head_start_ns = 3000;

/// Writers and readers time copies of different sizes, so both scale theirs to this one.
constexpr std::size_t timed_size = 64 * KiB;

std::uint32_t scaled_time(std::int64_t nanoseconds, std::size_t size) {
  return static_cast<std::uint32_t>(std::min<std::uint64_t>(nanoseconds * timed_size / size, INT32_MAX));
}

}  // namespace

Area::Area(Segment& segment, std::shared_ptr<Mapping> memory, int members, int rank, int local_rank, int remark)
    : memory_(std::move(memory)),
      segment_(segment),
      seats_(head().seats()),
      own_(seats_[rank]),
      own_sleep_(segment.member(local_rank).sleep),
      rings_(memory_->get() + AreaHead::rings_start(members)),
      rank_(rank),
      size_(members),
      call_(head().first_call),
      all_passed_(call_) {
  ++head().users;
  own_.local_rank = local_rank;
  own_.remark = remark;
  own_.sleepers.store(0, std::memory_order_relaxed);
  own_.verdict.store(0, std::memory_order_relaxed);
}

Area::~Area() {
  AreaHead& shared = head();
  if (position_ > ring_use_worth_discarding) shared.has_used_rings = true;
  if (--shared.users != 0) return;
  if (shared.has_used_rings.exchange(false)) madvise(rings_, size_ * Seat::ring_size, MADV_REMOVE);
  for (int member = 0; member < size_; ++member) {
    shared.first_call = std::max(shared.first_call, round_up(seats_[member].passed, step_limit));
  }
  shared.is_vacant = shared.first_call < last_call / 2;
}

bool Area::look_whether_all_passed(Stamp stamp) {
  // The others get to the present call without this member's help, and show so roughly on the way.
  const auto word = call_ > stamp + 2 * rough_interval ? &Seat::passed_roughly : &Seat::passed;
  Stamp least = UINT64_MAX;
  for (int member = 0; member < size_; ++member) {
    if (member == rank_) continue;
    // Acquire, against the release in `pass`: the member has finished with what is about to be overwritten.
    least = std::min(least, (seats_[member].*word).load(std::memory_order_acquire));
    if (least <= stamp) {
      awaited_ = {&(seats_[member].*word), stamp + 1, member};
      return false;
    }
  }
  all_passed_ = least;
  return true;
}

std::byte* Area::try_reserve_in_ring(Stamp stamp, std::size_t size) {
  size = round_up(size, cache_line);
  const std::size_t lap =
      stamp == call_ ? std::clamp(posts_per_lap * size, shortest_lap, Seat::ring_size) : Seat::ring_size;
  const std::uint64_t start =
      position_ % Seat::ring_size + size <= lap ? position_ : round_up(position_, Seat::ring_size);
  for (; extents_begin_ != extents_end_; ++extents_begin_) {
    const Extent& oldest = extents_[extents_begin_ % extents_.size()];
    const bool is_in_the_way =
        start + size - oldest.start > Seat::ring_size || extents_end_ - extents_begin_ == extents_.size();
    if (!is_in_the_way) break;
    if (!have_all_passed(oldest.stamp)) return nullptr;
  }
  extents_[extents_end_++ % extents_.size()] = {stamp, start};
  position_ = start + size;
  pointer_ = {static_cast<std::uint32_t>(start % Seat::ring_size), false, {}};
  return ring_of(rank_) + pointer_.offset;
}

void Area::write_long(std::byte* to, Payload payload) {
  if (payload.size < smallest_timed_copy) return payload.copy_to(to);
  if (own_.verdict.load(std::memory_order_relaxed) != 0) {
    judge_.record(std::bit_cast<Timing>(own_.verdict.exchange(0)), 0, timed_size, advice_);
  }
  const std::size_t unaligned = -reinterpret_cast<std::uintptr_t>(to) % cache_line;
  Payload{payload.buffer, payload.offset, unaligned}.copy_to(to);
  payload.offset += unaligned;
  payload.size -= unaligned;
  if (stores_.write(payload, to + unaligned, advice_, reinterpret_cast<std::byte*>(&pointer_.timing))) {
    pointer_.is_timed = true;
    pointer_.timing.nanoseconds = scaled_time(pointer_.timing.nanoseconds, payload.size);
  }
}

void Area::report_timing(int member, const Notice& notice, std::int64_t nanoseconds, std::size_t size) {
  if (size < smallest_timed_copy) return;
  Timing timing = load<Notice::Pointer>(notice.body).timing;
  timing.nanoseconds += scaled_time(nanoseconds, size);
  seats_[member].verdict.store(std::bit_cast<std::uint64_t>(timing), std::memory_order_relaxed);
}

void Area::watch(Waiter* waiter) {
  waiter_ = waiter;
  (waiter != nullptr ? polled_ : blocked_).push_back(*this);
  // Another thread has gone to sleep without asking for this.
  own_sleep_.wake_if_asleep();
  if (Patience::yields_at_once()) {
    Patience::expect_soon(awaits_reply() && is_last_on_this_cpu());
  } else if (awaited_.least == call_ && call_ > last_posted_ + shortest_burst) {
    let_writer_get_ahead();
  }
}

// A reader on the heels of a burst of one-way calls takes each line away just before it is written, which slows the
// writer fivefold. Once it is some lines behind, both run at full speed.
void Area::let_writer_get_ahead() {
  const Awaited before = std::exchange(awaited_before_, awaited_);
  if (before.member != awaited_.member) return;
  // The more calls the last wait has brought, the denser the burst.
  const Stamp calls = (call_ - before.least) / step_limit;
  const auto pause = static_cast<std::int64_t>(std::min(calls * head_start_ns_per_call, longest_head_start_ns));
  for (const std::int64_t end = now_ns() + pause; now_ns() < end;) relax_cpu();
}

/// Whether all members on this CPU have made the same post as this one, so that they would only wait too.
bool Area::is_last_on_this_cpu() {
  const int cpu = sched_getcpu();
  if (own_.cpu.load(std::memory_order_relaxed) != cpu) own_.cpu.store(cpu, std::memory_order_relaxed);
  return std::all_of(seats_, seats_ + size_, [&](const Seat& seat) {
    return seat.cpu.load(std::memory_order_relaxed) != cpu ||
           seat.notices[index_of(last_posted_)].stamp.load(std::memory_order_relaxed) >= last_posted_;
  });
}

void Area::ring_sleepers() {
  const std::uint64_t sleepers = own_.sleepers.exchange(0);
  for (int member = 0; member < size_; ++member) {
    if ((sleepers >> member % bits_for_sleepers & 1) != 0) {
      segment_.member(seats_[member].local_rank).sleep.wake_if_asleep();
    }
  }
}

bool Area::call_waiters() {
  for (Area* area = polled_.front(); area != nullptr; area = polled_.after(*area)) {
    if (area->is_ready()) {
      area->unwatch();
      area->waiter_->on_ready();
      return true;
    }
  }
  return false;
}

// A sleeper asks only the member that it waits for to wake it. Else each arrival at a barrier would wake all the rest.
void Area::arm_watched() {
  for (const IntrusiveList<Area>* list : {&polled_, &blocked_}) {
    for (Area* area = list->front(); area != nullptr; area = list->after(*area)) {
      area->seats_[area->awaited_.member].sleepers |= std::uint64_t{1} << area->rank_ % bits_for_sleepers;
    }
  }
}

}  // namespace halyard::btl::sm
