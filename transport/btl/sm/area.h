#pragma once

// An area lets a group of processes of one host run a collective with no messages: each member writes posts to its own
// seat, and any number of the others read them in place.
//
// The members make the same calls in the same order, and a call has steps. A member may post once in each step, in
// rising order, and call and step together stamp the post. Each member shows the stamp below which it will read nothing
// more, and a post's room is used again once all have passed it. Every word has a single writer, apart from those for
// sleepers and timings, so the usual path has no lock and no atomic read-modify-write.

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>

#include "runtime/cpu.h"
#include "runtime/intrusive_list.h"
#include "transport/btl/sm/segment.h"
#include "transport/btl/sm/store_tuning.h"

namespace halyard::btl::sm {

/// The number of a call, above that of a step.
using Stamp = std::uint64_t;

/// The first line of a post, which is all of a short one.
struct alignas(cache_line) Notice {
  static constexpr std::size_t capacity = 48;
  static constexpr std::uint64_t is_inline = std::uint64_t{1} << 63;

  /// The body of a post whose bytes lie in the writer's ring.
  struct Pointer {
    std::uint32_t offset;
    bool is_timed;
    Timing timing;
  };

  std::byte body[capacity];
  std::uint64_t label;
  std::atomic<Stamp> stamp;  ///< Written last, with release.
};

/// One member's part of an area. Its ring of bytes lies apart.
struct Seat {
  static constexpr std::size_t notice_count = 256;
  static constexpr std::size_t ring_size = 512 * KiB;

  alignas(2 * cache_line) std::atomic<Stamp> passed;
  /// Follows `passed` at intervals. A writer that is many calls ahead polls this, and so does not slow the reader.
  alignas(2 * cache_line) std::atomic<Stamp> passed_roughly;
  /// A bit for each member, modulo 64, that sleeps until this one moves.
  alignas(2 * cache_line) std::atomic<std::uint64_t> sleepers;
  /// What a timed post has cost its writer and a reader together.
  std::atomic<std::uint64_t> verdict;
  /// Where this member ran when it last had to wait, if it shares that CPU.
  std::atomic<int> cpu;
  int local_rank;
  int remark;
  alignas(2 * cache_line) std::array<Notice, notice_count> notices;
};

/// Followed by the seats, and from the next page on by their rings.
struct alignas(Seat) AreaHead {
  std::atomic<int> users;
  std::atomic<bool> has_used_rings;
  /// Set by the last to leave, when it has tidied up.
  std::atomic<bool> is_vacant;
  /// Later than any stamp that earlier groups have left here.
  Stamp first_call;

  Seat* seats() { return reinterpret_cast<Seat*>(this + 1); }
  static std::size_t rings_start(int members) {
    return round_up(sizeof(AreaHead) + members * sizeof(Seat), Segment::page_size());
  }
  static std::size_t memory_size(int members) { return rings_start(members) + members * Seat::ring_size; }
};

/// One member's view of an area. An operation that cannot go on just now fails, and leaves a note of what it awaits.
class Area : Pinned, public Link<Area> {
 public:
  using Step = std::uint64_t;
  static constexpr Step step_limit = 1U << 24;
  static constexpr std::size_t largest_post = Seat::ring_size / 4;
  /// What a post says about itself. Its highest bit is not for use.
  using Label = std::uint64_t;

  /// Another member's post. It can be read until this one passes its step.
  struct Post {
    const std::byte* data = nullptr;  ///< Aligned for any basic type. Null if the post is not there yet.
    Label label = 0;
    const Notice* timed = nullptr;
  };

  class Waiter {
   public:
    /// Called from inside a poll.
    virtual void on_ready() = 0;

   protected:
    ~Waiter() = default;
  };

  /// Takes seat `rank`. The others may read `remark` once they have heard from this process in some other way.
  Area(Segment& segment, std::shared_ptr<Mapping> memory, int members, int rank, int local_rank, int remark);
  ~Area();

  int rank() const { return rank_; }
  int size() const { return size_; }
  int remark_of(int member) const { return seats_[member].remark; }

  /// After some 10^12 calls, the same at all members, the stamps have run out.
  bool is_worn_out() const { return call_ >= last_call; }
  /// True of every 64th call.
  bool is_at_milestone() const { return call_ % (2 * rough_interval) == 0; }
  bool has_posted() const { return last_posted_ >= call_; }
  /// Promises to read nothing more from the steps before `step`.
  void pass(Step step) {
    own_.passed.store(call_ + step, std::memory_order_release);
    wake_sleepers();
  }
  void end_call() {
    call_ += step_limit;
    if (call_ % rough_interval == 0) [[unlikely]]
      own_.passed_roughly.store(call_, std::memory_order_release);
    pass(0);
  }
  /// Says that every other member has been seen to post in this call, which spares looking at how far they are.
  void note_all_here() { all_passed_ = std::max(all_passed_, call_); }

  /// Where to write this step's post. Null if there is no room yet.
  [[gnu::always_inline]] std::byte* try_reserve(Step step, std::size_t size) {
    const std::size_t index = index_of(call_ + step);
    if (!have_all_passed(occupants_[index])) return nullptr;
    is_inline_ = size <= Notice::capacity;
    return is_inline_ ? own_.notices[index].body : try_reserve_in_ring(call_ + step, size);
  }
  /// Fills a part of what is reserved.
  [[gnu::always_inline]] void write(std::byte* to, const layout::Buffer& from, std::size_t offset, std::size_t size) {
    if (size <= cache_line && from.is_contiguous()) return copy_few(to, from.base + offset, size);
    write_long(to, Payload{&from, offset, size});
  }
  [[gnu::always_inline]] void publish(Step step, Label label) {
    const std::size_t index = index_of(call_ + step);
    Notice& notice = own_.notices[index];
    if (!is_inline_) store(notice.body, pointer_);
    notice.label = is_inline_ ? label | Notice::is_inline : label;
    notice.stamp.store(call_ + step, std::memory_order_release);
    occupants_[index] = last_posted_ = call_ + step;
    prefetch_for_write(&own_.notices[(index + prefetch_distance) % Seat::notice_count]);
    wake_sleepers();
  }

  [[gnu::always_inline]] Post find(int member, Step step) {
    const Notice& notice = seats_[member].notices[index_of(call_ + step)];
    if (notice.stamp.load(std::memory_order_acquire) != call_ + step) {
      awaited_ = {&notice.stamp, call_ + step, member};
      return {};
    }
    if ((notice.label & Notice::is_inline) != 0) return {notice.body, notice.label & ~Notice::is_inline};
    const auto pointer = load<Notice::Pointer>(notice.body);
    return {ring_of(member) + pointer.offset, notice.label, pointer.is_timed ? &notice : nullptr};
  }
  /// Calls `consume`, which reads `size` bytes of posts like this one. Its time helps `member` to choose its stores.
  [[gnu::always_inline]] void read(int member, const Post& post, std::size_t size, const auto& consume) {
    const std::int64_t began = post.timed != nullptr ? now_ns() : 0;
    consume();
    if (post.timed != nullptr) [[unlikely]]
      report_timing(member, *post.timed, now_ns() - began, size);
  }

  /// Whether the operation that failed last is worth trying again.
  bool is_ready() const { return awaited_.word->load(std::memory_order_relaxed) >= awaited_.least; }
  /// Whether that is another member's post in the step in which this one has just posted.
  bool awaits_reply() const { return awaited_.least == last_posted_; }
  /// Until `unwatch`, becoming ready wakes this process. With a waiter, polling then ends the watch and calls that.
  void watch(Waiter* waiter);
  void unwatch() { unlink(); }

  // For the BTL.
  static bool poll_watched() { return !polled_.empty() && call_waiters(); }
  static void arm_watched();

 private:
  static constexpr Stamp last_call = Stamp{0xfff} << 52;
  static constexpr Stamp rough_interval = Stamp{32} * step_limit;
  /// In a burst, taking lines from the readers ahead of time keeps the stores from queueing behind misses.
  static constexpr std::size_t prefetch_distance = 8;

  struct Awaited {
    const std::atomic<Stamp>* word;
    Stamp least;
    int member;
  };
  /// A post in this member's ring. Positions count on from lap to lap.
  struct Extent {
    Stamp stamp;
    std::uint64_t start;
  };

  /// A call's steps lie far apart, so that the next calls do not have to wait for their notices.
  static std::size_t index_of(Stamp stamp) { return (stamp / step_limit + stamp * 75) % Seat::notice_count; }
  std::byte* ring_of(int member) const { return rings_ + member * Seat::ring_size; }
  AreaHead& head() const { return *reinterpret_cast<AreaHead*>(memory_->get()); }

  bool have_all_passed(Stamp stamp) { return stamp < all_passed_ || look_whether_all_passed(stamp); }
  bool look_whether_all_passed(Stamp stamp);
  std::byte* try_reserve_in_ring(Stamp stamp, std::size_t size);
  void write_long(std::byte* to, Payload payload);
  void report_timing(int member, const Notice& notice, std::int64_t nanoseconds, std::size_t size);

  /// See sleeper.cc for why no fence is needed.
  void wake_sleepers() {
    std::atomic_signal_fence(std::memory_order_seq_cst);
    if (own_.sleepers.load(std::memory_order_relaxed) != 0) [[unlikely]]
      ring_sleepers();
  }
  void ring_sleepers();
  void let_writer_get_ahead();
  bool is_last_on_this_cpu();
  static bool call_waiters();

  static inline constinit IntrusiveList<Area> polled_;
  static inline constinit IntrusiveList<Area> blocked_;

  std::shared_ptr<Mapping> memory_;
  Segment& segment_;
  Seat* seats_;
  Seat& own_;
  SleepState& own_sleep_;
  std::byte* rings_;
  int rank_;
  int size_;
  Stamp call_;
  Stamp all_passed_;  ///< No other member reads anything below this.
  Stamp last_posted_ = 0;
  Awaited awaited_{};
  Awaited awaited_before_{};
  Waiter* waiter_ = nullptr;

  // The post that is being written.
  bool is_inline_ = true;
  Notice::Pointer pointer_{};

  std::uint64_t position_ = 0;
  /// The posts in the ring that may still be read, oldest first. Each holds a notice, which bounds their number.
  std::uint64_t extents_begin_ = 0;
  std::uint64_t extents_end_ = 0;
  std::array<Extent, Seat::notice_count> extents_;
  std::array<Stamp, Seat::notice_count> occupants_{};  ///< Of this member's notices.

  StoreSelector stores_;
  StoreJudge judge_;
  StoreAdvice advice_{};
};

}  // namespace halyard::btl::sm
