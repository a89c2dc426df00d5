#pragma once

#include <optional>
#include <string>
#include <vector>

#include "rmaps/host.h"

namespace halyard::rmaps {

/// What the command line says about one program. Empty means not given.
struct AppOptions {
  /// -n, -np, -c.
  std::string count = {};
  /// Each --host, -H, -hosts.
  std::vector<std::string> hosts = {};
  /// Each --hostfile, --machinefile, -f.
  std::vector<std::string> hostfiles = {};
};

/// What the command line says about placement, as typed. Empty means not given; a parameter may then fill it in.
struct Options {
  std::vector<AppOptions> apps = {};
  /// --map-by. --bynode, --byslot and --bycore are "node", "slot" and "core".
  std::string map_by = {};
  std::string rank_by = {};
  /// --bind-to. --bind-to-core and --bind-to-socket are "core" and "socket".
  std::string bind_to = {};
  /// --rankfile, -rf.
  std::string rankfile = {};
  std::string default_hostfile = {};
  /// -N, --npernode, -ppn. --pernode is "1".
  std::string ranks_per_host = {};
  /// --npersocket.
  std::string ranks_per_package = {};
  /// --cpus-per-proc, --cpus-per-rank.
  std::string cpus_per_rank = {};
  /// --cpu-set, --cpu-list.
  std::string cpu_set = {};
  /// --oversubscribe, --nooversubscribe.
  std::optional<bool> oversubscribe = {};
  bool no_local = false;
  bool use_hwthread_cpus = false;

  /// OMP_NUM_THREADS as the ranks will see it.
  std::string omp_num_threads = {};
  /// The launcher's own host. `localhost` and loopback addresses are read as this name.
  std::string local_host = "localhost";
  /// What a resource manager has granted. Host lists then select from it.
  std::vector<Host> granted = {};
};

}  // namespace halyard::rmaps
