#include "mpi/coll/hierarchy/hosts.h"

#include <algorithm>
#include <numeric>

#include "mpi/coll/run.h"
#include "mpi/coll/within.h"
#include "mpi/group/group.h"
#include "runtime/param/param.h"

namespace halyard::mpi::coll::hierarchy {
namespace {

const Param<bool> enable{{
    .name = "coll_hierarchy_enable",
    .help = "Across hosts, let one rank of each host stand for the others in barrier, broadcast, reduce, allreduce, "
            "allgather and short alltoall",
    .default_value = true,
    .level = 5,
}};

/// The lowest rank that shares memory with this one.
int own_leader(const Comm& comm) {
  if (pml::shared_areas() == nullptr) return comm.rank();
  int rank = 0;
  while (!pml::is_on_this_host(comm.local().group().peers()[rank])) ++rank;
  return rank;
}

std::vector<int> leader_of_each(const Team& team) {
  std::vector<int> leaders(team.size());
  leaders[team.rank()] = own_leader(team.comm());
  const auto blocks = Blocks::regular({leaders.data(), 1, &resolve<Datatype>(MPI_INT, "MPI_INT")});
  run_blocking(team.comm(), [&](auto& executor) { allgather_within(executor, team, std::nullopt, blocks); });
  return leaders;
}

void sort_by_host(Hosts& hosts, const std::vector<int>& leader_of) {
  for (int rank = 0; rank < std::ssize(leader_of); ++rank) {
    const bool leads = leader_of[rank] == rank;
    hosts.host_of.push_back(leads ? hosts.count() : hosts.host_of[leader_of[rank]]);
    if (leads) hosts.leaders.push_back(rank);
  }
  hosts.is_in_order = std::is_sorted(hosts.host_of.begin(), hosts.host_of.end());
  hosts.starts.resize(hosts.count() + 1);
  for (const int host : hosts.host_of) hosts.most_ranks = std::max(hosts.most_ranks, ++hosts.starts[host + 1]);
  std::partial_sum(hosts.starts.begin(), hosts.starts.end(), hosts.starts.begin());
  hosts.ranks.resize(leader_of.size());
  std::vector<int> next = hosts.starts;
  for (int rank = 0; rank < std::ssize(leader_of); ++rank) hosts.ranks[next[hosts.host_of[rank]]++] = rank;
}

}  // namespace

std::shared_ptr<const Hosts> Hosts::discover(const Team& team) {
  if (!enable.get() || team.size() == 2) return nullptr;
  auto hosts = std::make_shared<Hosts>();
  sort_by_host(*hosts, leader_of_each(team));
  if (hosts->most_ranks == 1) return nullptr;
  hosts->site = shared::Site::open(team.part(hosts->ranks_on(hosts->host_of[team.rank()])));
  return hosts;
}

}  // namespace halyard::mpi::coll::hierarchy
