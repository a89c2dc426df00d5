#pragma once

#include <cstdint>

#include "runtime/cpu.h"

namespace halyard {

/// Paces one wait: it spins, then yields, then says that it is time to sleep.
///
/// Spinning is pointless when the awaited process needs this CPU. That is learnt by watching whether yields really
/// switch, which covers narrow affinity, more ranks than cores and other jobs alike. A cgroup quota does not show in
/// that way, so it is read.
class Patience {
 public:
  static void start(int ranks_on_host, int place_among_them);
  /// By this process's affinity, and so alike from run to run.
  static bool has_more_ranks_than_cpus();

  /// Whether waits do without spinning, since others need the CPU.
  static bool yields_at_once() { return spin_limit_ == 0; }
  /// Says that nobody else has a use for this CPU before the next wait ends, so that spins a little all the same.
  static void expect_soon(bool is_expected);

  /// Call after each fruitless poll. False once the caller should sleep. May let go of the library lock.
  /// `relaxes` is for polls so short that they would keep taking a cache line from its writer.
  bool pause(bool relaxes = true) {
    if (spins_ < spin_limit_) [[likely]] {
      ++spins_;
      if (relaxes) relax_cpu();
      return true;
    }
    return yield();
  }

  /// Whether the next `pause` will be a mere spin.
  bool is_spinning() const { return spins_ < spin_limit_; }

  /// Call when a poll found something.
  void renew() { *this = {}; }

  /// For an application that polls in a loop of its own, which must never be put to sleep.
  void pause_between_calls() {
    if (spins_++ < spin_limit_) return;
    spins_ = 0;
    yield_and_learn(now_ns());
  }

 private:
  bool yield();
  static void yield_and_learn(std::int64_t began);

  static inline constinit int spin_limit_ = 0;

  int spins_ = 0;
  int yields_ = 0;
  std::int64_t yielding_since_ = 0;
};

}  // namespace halyard
