#pragma once

// MPI's matching rules, in constant time however many receives or messages wait.
//
// Both kinds wait in a list by age, and nearly always the oldest matches. Only when a search would run long are they
// entered in hash tables, each once, so programs with short queues never pay for hashing.

#include <array>
#include <cstdint>

#include "runtime/function_ref.h"
#include "transport/pml/keyed_queues.h"
#include "transport/pml/operation.h"

namespace halyard::pml {

struct Pattern {
  int source;
  int tag;

  bool matches(int message_source, int message_tag) const {
    return (source == message_source || source == any_source) && (tag == message_tag || tag == any_tag);
  }
};

/// A receive that waits for a message.
struct Posted : Link<Posted>, KeyedLink {
  Pattern pattern;
  std::uint64_t age;  ///< 0 until it is hashed; then its turn among the hashed ones.
};

/// A message that waits for a receive.
struct Unexpected : Link<Unexpected> {
  /// One table for each shape of pattern, except that with two wildcards, for which the list serves.
  static constexpr int tables = 3;

  std::array<KeyedLink, tables> keyed;
  int source;
  int tag;
  std::array<bool, tables> is_hashed;
};

class Matcher : Pinned {
 public:
  void post(Posted& receive) {
    receive.age = 0;
    recent_.push_back(receive);
  }
  void remove(Posted& receive);
  bool has_receives() const { return !recent_.empty() || !hashed_.empty(); }
  /// Removes and returns the oldest receive that such a message matches.
  Posted* take_receive(int source, int tag) {
    Posted* const oldest = recent_.front();
    if (!hashed_.empty() || oldest == nullptr || !oldest->pattern.matches(source, tag)) [[unlikely]]
      return search_receives(source, tag);
    recent_.remove(*oldest);
    return oldest;
  }

  void add(Unexpected& message);
  void remove(Unexpected& message);
  /// The oldest message that the pattern matches.
  Unexpected* find_message(Pattern pattern) { return messages_.empty() ? nullptr : search_messages(pattern); }
  Unexpected* newest_message() const { return messages_.back(); }
  Unexpected* message_before(const Unexpected& message) const { return messages_.before(message); }

  /// For tools. The queues keep no counts, so these walk them.
  void for_each_receive(FunctionRef<void(const Posted&)> visit) const;
  void for_each_message(FunctionRef<void(const Unexpected&)> visit) const;
  /// While set, it is told of every message that joins or leaves a matcher's queue, perhaps in the middle of a poll.
  static inline void (*observer)(const Matcher&, const Unexpected&, bool joins) noexcept = nullptr;

 private:
  Posted* search_receives(int source, int tag);
  [[gnu::noinline]] Posted* search_all_receives(int source, int tag);
  Posted* oldest_hashed_receive(int source, int tag) const;
  Unexpected* search_messages(Pattern pattern);

  /// Every hashed receive is older than every recent one.
  IntrusiveList<Posted> recent_;
  KeyedQueues hashed_;
  IntrusiveList<Unexpected> messages_;
  std::array<std::uint32_t, 4> hashed_by_shape_{};
  std::uint64_t last_age_ = 0;
  /// Each table holds some of the oldest messages, with none left out between.
  std::array<KeyedQueues, Unexpected::tables> message_tables_;
};

}  // namespace halyard::pml
