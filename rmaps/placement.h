#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "rmaps/request.h"
#include "runtime/function_ref.h"
#include "runtime/topology.h"

// A launcher uses the mapper like this:
//
//   const Request request = make_request(options);
//   const Topology topology = load_topology(request.detail());
//   const Placement placement = place(request, [&](const Host&) -> const Topology& { return topology; });
namespace halyard::rmaps {

struct Binding {
  /// The kernel's numbers of the hardware threads, ascending. Empty for an unbound rank.
  std::vector<int> pus;
  /// Such as "package 0, cores 2-3".
  std::string description;
  /// The host at a glance, such as "[../../BB/BB][../../../..]".
  std::string picture;
};

struct Rank {
  int app = 0;
  /// Into `Placement::hosts`.
  int host = 0;
  /// Counts the job's ranks on that host, from 0.
  int local_rank = 0;
  /// Into `Placement::bindings` and `Placement::devices`, whose first entries are empty.
  int binding = 0;
  int device = 0;
};

struct HostUse {
  int ranks = 0;
  /// Those that the job may use; 0 if the placement did not need the host's topology.
  int cpus = 0;
  int threads = 0;
};

struct Placement {
  /// The request's hosts, used or not. `slots` stays `one_per_cpu` where the host's topology was not needed.
  std::vector<Host> hosts;
  /// In step with `hosts`.
  std::vector<HostUse> use;
  /// By rank. Each program's ranks are consecutive.
  std::vector<Rank> ranks;
  std::vector<int> app_sizes;
  std::vector<Binding> bindings;
  std::vector<std::string> devices;
  /// The rules that applied, such as "map by core, rank by fill, bind to core".
  std::string policy;

  /// Empty for an unbound rank.
  std::span<const int> pus(int rank) const { return bindings[ranks[rank].binding].pus; }
  /// Empty unless the rank was placed near a device. It goes to the rank in `near_device_variable`.
  const std::string& device(int rank) const { return devices[ranks[rank].device]; }
};

/// Gives a host's topology, which must stay where it is until `place` returns. Alike hosts should share one. It is not
/// called for a job that has its counts and needs no binding, so a launcher may load topologies on demand.
using TopologyOf = FunctionRef<const Topology&(const Host&)>;

/// Decides where each rank runs, or throws why it cannot. A pure function.
Placement place(const Request& request, TopologyOf topology_of);

}  // namespace halyard::rmaps
