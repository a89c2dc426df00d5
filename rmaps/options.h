#pragma once

#include <optional>
#include <string>
#include <utility>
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
  /// OMP_NUM_THREADS as its ranks will see it.
  std::string omp_num_threads = {};
};

/// What the command line says about placement, as typed. Empty means not given; a parameter may then fill it in.
struct Options {
  std::vector<AppOptions> apps = {};
  /// --map-by. --bynode and its kin are "node" and so on.
  std::string map_by = {};
  std::string rank_by = {};
  /// --bind-to. --bind-to-core and its kin are "core" and so on.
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
  /// Whether the hosts or the ranks per host came in MPICH's spelling, to which slots are no limit.
  bool mpich_hosts = false;
  /// For errors: the words that gave each of the texts above.
  std::vector<std::pair<std::string Options::*, std::string>> as_typed = {};

  /// The launcher's own host. `localhost` and loopback addresses are read as this name.
  std::string local_host = "localhost";
  /// What a resource manager has granted. Host lists then select from it.
  std::vector<Host> granted = {};
};

}  // namespace halyard::rmaps
