#include "launcher/tune/contest.h"

#include <mpi.h>

#include <algorithm>
#include <cmath>

#include "launcher/tune/steering.h"

namespace halyard::tune {
namespace {

using tuned::Method;

// The fastest of many is partly just the luckiest. So it then meets the default afresh, turn and turn about, and has to
// take at most `margin` of the default's time in all rounds but one.
constexpr int rounds = 7;
constexpr double margin = 0.9;

/// Longer timings are no better.
constexpr double longest_timing = 0.05;

constexpr std::int64_t segments[] = {0, 16 * KiB, 128 * KiB};

std::vector<Method> candidates(const Trial& trial, int ranks) {
  const std::int64_t block_bytes = trial.counts.back() * std::int64_t{sizeof(double)};
  std::vector<Method> methods;
  for (const tuned::Algorithm& algorithm : tuned::entry_of(trial.collective).algorithms) {
    for (const int fanout : algorithm.takes.fanout ? std::vector{4, 8} : std::vector{0}) {
      if (fanout > std::max(4, ranks - 1)) continue;
      for (const std::int64_t segment : segments) {
        const bool is_cut = algorithm.takes.segment && segment < block_bytes;
        if (segment == 0 || is_cut) methods.push_back({algorithm.number, fanout, segment});
      }
    }
  }
  return methods;
}

/// Seconds for each of a trial's calls.
using Times = std::vector<double>;

double worst_ratio(const Times& times, const Times& reference) {
  double worst = 0;
  for (std::size_t call = 0; call < times.size(); ++call) worst = std::max(worst, times[call] / reference[call]);
  return worst;
}

class Contest {
 public:
  Contest(const Trial& trial, int ranks, double seconds, Stopwatch& stopwatch)
      : collective_(trial.collective), candidates_(candidates(trial, ranks)), stopwatch_(stopwatch) {
    for (const int count : trial.counts) calls_.emplace_back(collective_, count, ranks);
    const std::size_t timings = (candidates_.size() + 1 + 2 * std::size_t{rounds}) * calls_.size();
    timing_seconds_ = std::min(longest_timing, seconds / static_cast<double>(timings));
  }

  std::optional<Verdict> decide() {
    const auto best = fastest_candidate();
    if (!best) return std::nullopt;
    std::vector<double> ratios;
    std::vector<double> default_times;
    for (int round = 0; round < rounds; ++round) {
      const auto reference = time({});
      const auto times = time(*best);
      if (!reference || !times) return std::nullopt;
      ratios.push_back(worst_ratio(*times, *reference));
      default_times.push_back(reference->back());
    }
    std::ranges::sort(ratios);
    std::ranges::sort(default_times);
    return Verdict{default_times[rounds / 2], *best, ratios[rounds / 2], ratios[rounds - 2] <= margin};
  }

 private:
  std::optional<Method> fastest_candidate() {
    const auto reference = time({});
    if (!reference) return std::nullopt;
    std::optional<Method> best;
    double least = INFINITY;
    for (const Method& method : candidates_) {
      const auto times = time(method);
      if (!times || worst_ratio(*times, *reference) >= least) continue;
      least = worst_ratio(*times, *reference);
      best = method;
    }
    return best;
  }

  /// Empty if the method cannot serve these ranks, or the budget is spent.
  std::optional<Times> time(const Method& method) {
    const Forced forced(collective_, method);
    Times times;
    for (Call& call : calls_) {
      if (stopwatch_.seconds_left() <= 0) return std::nullopt;
      // The first call makes connections and touches memory.
      call.make();
      if (!forced.has_served()) return std::nullopt;
      times.push_back(time_for_a_while(call));
    }
    return times;
  }

  /// Makes longer and longer runs while the time for one timing lasts. The last one counts.
  double time_for_a_while(Call& call) {
    const double end = stopwatch_.seconds_left() - timing_seconds_;
    for (int repeats = 1;;) {
      const double each = stopwatch_.time(call, repeats);
      const double affordable = (stopwatch_.seconds_left() - std::max(end, 0.0)) / each;
      if (affordable < 2.0 * repeats) return each;
      repeats = static_cast<int>(std::min(affordable, 8.0 * repeats));
    }
  }

  tuned::Collective collective_;
  std::vector<Method> candidates_;
  std::vector<Call> calls_;
  double timing_seconds_;
  Stopwatch& stopwatch_;
};

}  // namespace

Stopwatch::Stopwatch(double budget) : deadline_(MPI_Wtime() + budget), seconds_left_(budget) {}

double Stopwatch::time(Call& call, int repeats) {
  MPI_Barrier(MPI_COMM_WORLD);
  const double start = MPI_Wtime();
  for (int repeat = 0; repeat < repeats; ++repeat) call.make();
  const double end = MPI_Wtime();
  std::array readings{std::max(end - start, MPI_Wtick()), end - deadline_};
  MPI_Allreduce(MPI_IN_PLACE, readings.data(), readings.size(), MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  seconds_left_ = -readings[1];
  return readings[0] / repeats;
}

std::optional<Verdict> hold_contest(const Trial& trial, int ranks, double seconds, Stopwatch& stopwatch) {
  return Contest(trial, ranks, seconds, stopwatch).decide();
}

}  // namespace halyard::tune
