#include "contrib/bench/program/case.h"

#include <algorithm>
#include <cmath>

#include "contrib/bench/program/sampler.h"

namespace halyard::bench {

int World::scaled(int nominal) const { return std::max(1, static_cast<int>(std::lround(nominal * scale))); }

Case sampled_case(const char* name, Job job, const MakeWorkload& make) {
  return {name, job, "us", [make](const World& world, Sampler& sampler) { return sampler.sample(*make(world)); }};
}

Case whole_command_case(const char* name, int ranks, long iterations, const MakeWorkload& make) {
  const auto run_once = [make, iterations](const World& world, Sampler& /*sampler*/) {
    const auto workload = make(world);
    workload->prepare(1);
    workload->run(iterations);
    require_correct(*workload, 1);
    return Reading{};
  };
  return {name, {.name = name, .ranks = ranks, .whole_command = true}, "ms", run_once};
}

}  // namespace halyard::bench
