#pragma once

// A collective on an area is an object with `advance()`, which does all that can be done without waiting and says
// whether the call is over. The blocking and the nonblocking form differ only in who calls it again.

#include <algorithm>
#include <bit>

#include "mpi/coll/executor.h"
#include "mpi/coll/shared/site.h"

namespace halyard::mpi::coll::shared {

/// Long data goes in chunks, so that readers start while the writer goes on. Readers work the size out from the total.
/// Where all write at the same time, short chunks would let nobody start sooner.
inline constexpr int longest_chunk_bits = 16;
inline constexpr int shortest_chunk_bits = 14;
inline constexpr std::size_t shortest_chunk = std::size_t{1} << shortest_chunk_bits;
inline int chunk_bits_for(std::size_t total) {
  return std::clamp(static_cast<int>(std::bit_width(total)) - 2, shortest_chunk_bits, longest_chunk_bits);
}

/// Posts a contiguous run of bytes.
[[gnu::always_inline]] inline bool try_post_bytes(Area& area, Step step, Area::Label label, const std::byte* from,
                                                  std::size_t size) {
  std::byte* const to = area.try_reserve(step, size);
  if (to == nullptr) return false;
  area.write(to, layout::Buffer::of(from, size), 0, size);
  area.publish(step, label);
  return true;
}

using KeptTypes = std::vector<Ref<Datatype>>;

/// What all calls have in common. None refers to its constructor's arguments afterwards.
class Call : Pinned {
 public:
  /// Makes the whole call without an object, if it is short and `find(member)` has the posts that it needs. Otherwise
  /// it has at most made all of its posts, and done what may be done again.
  static bool try_at_once(Area& /*area*/, const auto& /*find*/, const auto&... /*arguments*/) { return false; }
  /// Adds the datatypes that the call uses and does not hold, which the application may free while it is pending.
  static void keep_types(KeptTypes& /*kept*/, int /*members*/, const auto&... /*arguments*/) {}
  void skip_posts() { next_post_ = never; }

  bool has_failed() const { return sizes_.has_failed() || other_counts_ != nobody; }
  void throw_if_failed() const {
    if (has_failed()) [[unlikely]]
      throw_mismatch();
  }

 protected:
  static constexpr Step never = UINT32_MAX;

  explicit Call(Site& site) : site_(site), area_(*site.area) {}

  /// Goes on by `try_post` and `try_read`, which move `next_post_` and `next_read_` on, in turn. A step's post comes
  /// before its reading, and posts run ahead as far as there is room. What is awaited is always the earlier step, so
  /// some member can always move.
  [[gnu::always_inline]] bool post_and_read(const auto& try_post, const auto& try_read) {
    while (true) {
      const bool has_posted = next_post_ != never && try_post();
      const bool has_read = next_read_ < next_post_ && try_read();
      if (next_post_ == never && next_read_ == never) return true;
      if (!has_read && !has_posted) break;
    }
    if (next_read_ == never) area_.pass(Area::step_limit - 1);
    return false;
  }
  void read_next(Step step) {
    next_read_ = step;
    if (step != never) area_.pass(step);
  }

  /// Whether all those members have posted in this step. `inspect` sees each one's post once, however often this fails.
  [[gnu::always_inline]] bool have_posted(std::span<const int> members, Step step, const auto& inspect) {
    for (; seen_ != members.size(); ++seen_) {
      const int member = members[seen_];
      if (member == area_.rank()) continue;
      const Area::Post post = area_.find(member, step);
      if (post.data == nullptr) return false;
      inspect(member, post);
    }
    if (std::exchange(seen_, 0) == static_cast<std::size_t>(area_.size())) area_.note_all_here();
    return true;
  }

  [[gnu::cold]] void note_size(int member, std::size_t offered, std::size_t expected);

  Site& site_;
  Area& area_;
  Step next_post_ = 0;
  Step next_read_ = 0;
  Scratch scratch_;
  SizeCheck sizes_;
  static constexpr int nobody = -1;
  int other_counts_ = nobody;  ///< A member that has cut the data up differently.

 private:
  [[noreturn, gnu::cold]] void throw_mismatch() const;

  std::size_t seen_ = 0;
};

}  // namespace halyard::mpi::coll::shared
