#pragma once

#include <optional>

#include "launcher/tune/calls.h"

namespace halyard::tune {

/// Times calls. Each reading is the slowest rank's, so all ranks see the same numbers and decide alike.
class Stopwatch {
 public:
  explicit Stopwatch(double budget);

  /// Seconds per call. Collective.
  double time(Call& call, int repeats);
  /// Of the budget, as of the latest timing.
  double seconds_left() const { return seconds_left_; }

 private:
  double deadline_;
  double seconds_left_;
};

struct Verdict {
  double default_seconds;  ///< Of the trial's largest call.
  tuned::Method best;      ///< Of the algorithms.
  double ratio;            ///< Of its time to the default's, in the call that suits it least.
  bool wins;               ///< Clearly, and again and again.
};

/// Sets the algorithms against the default, in about so many seconds. Empty if the budget ran out first. Collective.
std::optional<Verdict> hold_contest(const Trial& trial, int ranks, double seconds, Stopwatch& stopwatch);

}  // namespace halyard::tune
