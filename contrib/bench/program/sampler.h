#pragma once

#include <memory>

#include "contrib/bench/program/case.h"
#include "contrib/bench/program/probe.h"

namespace halyard::bench {

/// Throws unless the workload delivered the right data to this rank.
void require_correct(const Workload& workload, int seed);

/// Warms a workload up, times it and checks its results. In a job of two ranks it also probes their distance.
class Sampler {
 public:
  Sampler(const World& world, double sample_seconds) : world_{world}, sample_seconds_{sample_seconds} {}

  /// Collective. The value is microseconds per operation.
  Reading sample(Workload& workload);

 private:
  struct Unmap {
    void operator()(Probe* probe) const;
  };

  /// Returns the number of iterations that fill a sample.
  long warm_up(Workload& workload) const;
  double distance();

  World world_;
  double sample_seconds_;
  std::unique_ptr<Probe, Unmap> probe_;
};

}  // namespace halyard::bench
