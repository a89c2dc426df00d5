#pragma once

#include <string>

#include "rmaps/request.h"

namespace halyard::rmaps {

/// A request's policies, with every default filled in.
struct Rules {
  enum class Bind {
    /// Or, if the job has a list of CPUs, to all of those.
    none,
    /// To the object of `bind_level` that holds the rank's CPU.
    object,
    /// To the CPUs that the rank takes.
    cpus,
    /// To an even share of the host's NUMA nodes.
    numa_share,
  };

  explicit Rules(const Request& request);
  /// Some defaults depend on the job's size, which is known only once the ranks are dealt to hosts.
  void set_job_size(int ranks);

  bool maps_to_objects() const { return map.by == MapPolicy::By::object || map.by == MapPolicy::By::ppr; }
  std::string text() const;

  MapPolicy map;
  RankPolicy::By rank_by;
  Level rank_level;
  /// What counts as a CPU, and how many each rank takes.
  Level cpu;
  int width;
  Bind bind = Bind::object;
  Level bind_level;
  /// Whether ranks that outnumber a host's CPUs are refused, share them, or (with neither) run unbound.
  bool must_fit = false;
  bool overload = false;
  bool oversubscribe;
  /// Whether ranks get a CPU for each OpenMP thread: some program has several, and no option says otherwise.
  bool teams;

 private:
  void choose_mapping(const Request& request);
  void choose_binding(const Request& request);
  void choose_ranking(const RankPolicy& rank);

  bool binding_follows_size_ = false;
};

}  // namespace halyard::rmaps
