#pragma once

#include <optional>
#include <string>
#include <vector>

#include "rmaps/options.h"
#include "rmaps/policy.h"

namespace halyard::rmaps {

/// The slots of `Request::hosts[host]` that one program may use.
struct Share {
  int host = 0;
  int slots = Host::one_per_cpu;
};

struct App {
  /// 0 for as many as fit.
  int count = 0;
  /// In order of use, each host once.
  std::vector<Share> shares;
  /// For `seq`: the host of each rank.
  std::vector<int> sequence;
  /// Where the hosts come from, such as "hostfile ./hosts".
  std::string origin;
  /// OMP_NUM_THREADS, or 1.
  int threads = 1;
};

/// CPUs as a rankfile names them. An empty list means all.
struct CpuChoice {
  /// If given, `cpus` counts within each of these packages.
  std::optional<IndexList> packages;
  IndexList cpus;
  /// Hardware threads within each of those cores.
  IndexList threads;
};

/// One line of a rankfile.
struct Pin {
  int host = 0;
  /// Into `Request::cpu_choices`.
  int cpus = 0;
  /// 0 for a rank that the file does not name.
  int line = 0;
};

/// Everything that decides a placement, apart from the hosts' topologies.
struct Request {
  std::vector<Host> hosts;
  std::vector<App> apps;
  MapPolicy map;
  RankPolicy rank;
  BindPolicy bind;
  /// By rank.
  std::vector<Pin> pins;
  std::vector<std::vector<CpuChoice>> cpu_choices;
  /// What a host whose slots are not given has one slot for.
  Level slot_unit = Level::core;
  /// Whether a rank may be bound to a larger object than it is mapped to.
  bool may_bind_wider = false;
  /// Whether more ranks than slots are refused unless `map` allows them.
  bool slots_are_strict = false;
  /// False for a job on this host alone that names no host.
  bool has_host_list = false;
  /// Whether any option or parameter says how to map, rank or bind.
  bool has_policy = false;
  /// About settings that have no effect.
  std::vector<std::string> warnings;

  /// How much of each topology `place` needs.
  TopologyDetail detail() const;
};

/// Reads the options, the placement parameters, and the hostfiles and rankfiles that they name.
Request make_request(const Options& options);

}  // namespace halyard::rmaps
