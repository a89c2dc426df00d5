#include "mpi/coll/shared/tree.h"

#include <sched.h>

#include <algorithm>
#include <fstream>
#include <map>
#include <numeric>
#include <optional>

#include "mpi/env/state.h"
#include "runtime/modex/modex.h"
#include "runtime/param/param.h"
#include "runtime/text.h"
#include "runtime/wait/patience.h"

namespace halyard::mpi::coll::shared {
namespace {

const Param<int> ranks_per_cache{{
    .name = "coll_shared_ranks_per_cache",
    .help = "Take it that each run of this many ranks of a host has cores and a cache to itself, as in a virtual "
            "machine that hides its topology. 0 asks the system",
    .default_value = 0,
    .range = {0, 1'000'000},
    .level = 6,
}};

constexpr int unknown = -1;

/// The lowest of the CPUs that share the third-level cache.
int cache_of(int cpu) {
  int first = 0;
  std::ifstream list(format("/sys/devices/system/cpu/cpu{}/cache/index3/shared_cpu_list", cpu));
  return list >> first ? first : unknown;
}

int cache_bound_to() {
  cpu_set_t allowed{};
  sched_getaffinity(0, sizeof allowed, &allowed);
  std::optional<int> common;
  for (int cpu = 0; cpu < CPU_SETSIZE && common != unknown; ++cpu) {
    if (!CPU_ISSET(cpu, &allowed)) continue;
    const int cache = cache_of(cpu);
    common = common.value_or(cache) == cache ? cache : unknown;
  }
  return common.value_or(unknown);
}

}  // namespace

int own_cache(int ranks_in_team) {
  if (ranks_per_cache.get() != 0) {
    const JobInfo& job = *current_job();
    const auto place = std::find(job.local_ranks.begin(), job.local_ranks.end(), static_cast<int>(job.self.rank));
    return static_cast<int>(place - job.local_ranks.begin()) / ranks_per_cache.get();
  }
  if (Patience::has_more_ranks_than_cpus()) return crowded;
  if (ranks_in_team <= Tree::widest) return unknown;
  static const int cache = cache_bound_to();
  return cache;
}

Tree Tree::by_cache(std::span<const int> caches, int rank) {
  std::map<int, std::vector<int>> sharers;
  for (int each = 0; each < std::ssize(caches); ++each) sharers[caches[each]].push_back(each);
  Tree tree;
  for (const auto& [cache, ranks] : sharers) {
    const auto groups = (std::ssize(ranks) + widest - 1) / widest;
    for (int index = 0; index < groups; ++index) {
      const std::span group(ranks.begin() + std::ssize(ranks) * index / groups,
                            ranks.begin() + std::ssize(ranks) * (index + 1) / groups);
      tree.leaders.push_back(group.front());
      tree.keeps_order &= group.back() - group.front() + 1 == std::ssize(group);
      if (group.front() == rank) tree.group.assign(group.begin(), group.end());
    }
  }
  std::sort(tree.leaders.begin(), tree.leaders.end());
  return tree;
}

Tree Tree::flat(int ranks, int rank) {
  Tree tree{.leaders = std::vector<int>(ranks), .group = {rank}};
  std::iota(tree.leaders.begin(), tree.leaders.end(), 0);
  return tree;
}

}  // namespace halyard::mpi::coll::shared
