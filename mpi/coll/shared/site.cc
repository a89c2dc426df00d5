#include "mpi/coll/shared/site.h"

#include <algorithm>

#include "mpi/coll/run.h"
#include "mpi/coll/within.h"
#include "runtime/param/param.h"

namespace halyard::mpi::coll::shared {
namespace {

const Param<bool> enable{{
    .name = "coll_shared_enable",
    .help =
        "Run the collectives of one host's ranks directly on shared memory, unless an algorithm is forced or a rule "
        "applies",
    .default_value = true,
    .level = 5,
}};

// A table of the members has to fit into the first chunk of a stream.
constexpr int most_members = 1024;

Data number(std::uint64_t& value) { return {&value, 1, &resolve<Datatype>(MPI_UINT64_T, "MPI_UINT64_T")}; }

}  // namespace

std::unique_ptr<Site> Site::open(const Team& team) {
  auto* const areas = pml::shared_areas();
  // In a job of unlike hosts, packed data may need converting even within a host.
  if (!enable.get() || pml::job_is_mixed || areas == nullptr || team.size() == 1 || team.size() > most_members)
    return nullptr;

  std::uint64_t place = team.rank() == 0 ? areas->make(team.size()) : 0;
  run_blocking(team.comm(), [&](auto& executor) { bcast_within(executor, team, number(place), 0); });
  if (place == 0) return nullptr;

  std::unique_ptr<Area> area = areas->join(place, team.size(), team.rank(), own_cache(team.size()));
  std::uint64_t all_have_joined = area ? 1 : 0;
  const Data vote = number(all_have_joined);
  const Operands operands{Reduction(resolve<Op>(MPI_MIN, "MPI_MIN"), *vote.type), vote, vote.address};
  run_blocking(team.comm(), [&](auto& executor) { allreduce_within(executor, team, operands); });
  return all_have_joined != 0 ? std::make_unique<Site>(std::move(area), team) : nullptr;
}

Site::Site(std::unique_ptr<Area> joined, const Team& team) : area(std::move(joined)), flat(Tree::flat(size(), rank())) {
  std::vector<int> caches;
  for (const int member : everyone()) {
    caches.push_back(area->remark_of(member));
    ranks_in_comm.push_back(team[member].pattern.source);
  }
  is_crowded = std::count(caches.begin(), caches.end(), crowded) != 0;
  tree = is_crowded || size() <= Tree::widest ? flat : Tree::by_cache(caches, rank());
  remainders.reserve(size());
}

}  // namespace halyard::mpi::coll::shared
