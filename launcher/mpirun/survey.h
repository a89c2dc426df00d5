#pragma once

#include <map>
#include <optional>
#include <set>

#include "launcher/job/planner.h"
#include "launcher/mpirun/invocation.h"
#include "launcher/mpirun/remote_start.h"
#include "rmaps/placement.h"

namespace halyard::launcher {

/// Places a job on its hosts as they really are. Only a host's daemon can say what the host is made of, and only the
/// placement says which hosts are used. So the job is first placed as if unknown hosts were like this one, and daemons
/// start where that puts ranks, or where it looked if it fails. If their answers lead to other hosts, all get one.
class Survey final : public Planner, Pinned {
 public:
  /// Goes as far as it can without daemons: to the end, for a job on this host alone.
  explicit Survey(const Invocation& invocation);

  Muster next_muster() override;
  void learn(int node, Ready host) override;
  Plan take_plan() override { return std::move(plan_); }

 private:
  struct Site {
    int node = Tree::job;  ///< Until the host has a daemon.
    const Topology* topology = nullptr;
    Representation representation = native_representation;
  };

  void try_placing();
  const Topology& topology_of(int host);
  void want_all_hosts();
  void conclude(const rmaps::Placement& placement);

  const Invocation& invocation_;
  const RemoteStart start_;
  const rmaps::Request request_;
  std::vector<Site> sites_;  ///< In step with the request's hosts.
  std::vector<int> host_of_node_{-1};
  std::optional<Topology> own_topology_;
  std::map<std::string, Topology> topologies_;  ///< Each kind once, by its encoding.
  std::set<int> wanted_;
  bool is_concluded_ = false;
  Plan plan_;
};

}  // namespace halyard::launcher
