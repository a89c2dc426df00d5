#pragma once

#include <memory>
#include <span>
#include <vector>

#include "mpi/coll/shared/site.h"

namespace halyard::mpi::coll::hierarchy {

/// How a communicator's ranks lie on several hosts, which are numbered in the order of their lowest ranks.
struct Hosts {
  /// Collective. Null at all ranks if there is nothing to gain, as with one rank on each host.
  static std::shared_ptr<const Hosts> discover(const Team& team);

  int count() const { return static_cast<int>(leaders.size()); }
  std::span<const int> ranks_on(int host) const {
    return std::span(ranks).subspan(starts[host], starts[host + 1] - starts[host]);
  }

  std::vector<int> ranks;    ///< By host, then by rank.
  std::vector<int> starts;   ///< Of each host's in `ranks`, and the end.
  std::vector<int> leaders;  ///< Each host's lowest rank.
  std::vector<int> host_of;  ///< By rank.
  int most_ranks = 0;        ///< On any one host.
  /// Whether each host's ranks are consecutive.
  bool is_in_order = true;
  /// Of this host. Null if its ranks have to use messages.
  std::unique_ptr<shared::Site> site;
};

}  // namespace halyard::mpi::coll::hierarchy
