#pragma once

#include <mpi.h>

#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace halyard::bench {

/// This rank's place in MPI_COMM_WORLD, and the run's factor on message sizes.
struct World {
  int rank = 0;
  int size = 1;
  double scale = 1;
  int hosts = 1;

  int next() const { return (rank + 1) % size; }
  int previous() const { return (rank + size - 1) % size; }
  /// At least 1.
  int scaled(int nominal) const;
};

/// A repeatable piece of communication. Every rank makes the same calls on it.
class Workload {
 public:
  Workload() = default;
  Workload(const Workload&) = delete;
  Workload& operator=(const Workload&) = delete;
  virtual ~Workload() = default;

  /// Writes the data to send, which differs with `seed`. Untimed, and called before the first `run`.
  virtual void prepare(int seed) = 0;
  virtual void run(long iterations) = 0;
  /// Whether this rank holds what `run` should have delivered after `prepare(seed)`. Untimed.
  virtual bool correct(int seed) const = 0;
  /// An iteration's time is divided by this: 2 for a round trip, the number of messages for a window.
  virtual int operations() const { return 1; }
};

/// How a case is launched. Cases with the same job share a launch.
struct Job {
  const char* name;
  int ranks;
  bool thread_multiple = false;
  /// The driver times the launch from outside.
  bool whole_command = false;
  /// More than one are those of tests/rigs/cluster, with equally many ranks each.
  int hosts = 1;
  /// On one host, shared memory is turned off. On several, so many rails are used, each limited to 1 Gbit/s.
  int tcp_rails = 0;
};

inline constexpr Job kPair{.name = "pair", .ranks = 2};
inline constexpr Job kThreaded{.name = "threaded", .ranks = 2, .thread_multiple = true};
inline constexpr Job kCrowded{.name = "crowded", .ranks = 12};
inline constexpr Job kTcp{.name = "tcp", .ranks = 2, .tcp_rails = 1};
inline constexpr Job kOneRail{.name = "one-rail", .ranks = 2, .hosts = 2, .tcp_rails = 1};
inline constexpr Job kTwoRails{.name = "two-rails", .ranks = 2, .hosts = 2, .tcp_rails = 2};
inline constexpr Job kCluster{.name = "cluster", .ranks = 16, .hosts = 4};

/// Rank 0's is reported.
struct Reading {
  double value = 0;
  /// The distance between the two cores, in nanoseconds, or 0 where it was not probed.
  double probe_before = 0;
  double probe_after = 0;
};

class Sampler;

struct Case {
  std::string name;
  Job job;
  const char* unit;
  std::function<Reading(const World&, Sampler&)> measure;
  /// Whether it counts towards the score of the collectives.
  bool is_collective = false;
};

using Cases = std::vector<Case>;
using MakeWorkload = std::function<std::unique_ptr<Workload>(const World&)>;

template <class W, class... Arguments>
MakeWorkload maker(Arguments... arguments) {
  return [=](const World& world) -> std::unique_ptr<Workload> { return std::make_unique<W>(world, arguments...); };
}

Case sampled_case(const char* name, Job job, const MakeWorkload& make);
Case whole_command_case(const char* name, int ranks, long iterations, const MakeWorkload& make);

/// A case that times the operations of `W(world, arguments...)`.
template <class W, class... Arguments>
Case timed(const char* name, Job job, Arguments... arguments) {
  return sampled_case(name, job, maker<W>(arguments...));
}

/// A case that times a whole job, launcher included, which runs `W(world, arguments...)` for `iterations`.
template <class W, class... Arguments>
Case whole_command(const char* name, int ranks, long iterations, Arguments... arguments) {
  return whole_command_case(name, ranks, iterations, maker<W>(arguments...));
}

Cases point_to_point_cases();
Cases datatype_cases();
Cases collective_cases();
Cases idle_cases();

}  // namespace halyard::bench
