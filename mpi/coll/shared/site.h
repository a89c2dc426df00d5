#pragma once

#include <memory>
#include <vector>

#include "mpi/coll/shared/tree.h"
#include "mpi/coll/team.h"
#include "transport/pml/shared_area.h"

namespace halyard::mpi::coll::shared {

using Area = pml::SharedArea;
using Step = Area::Step;

class Pending;

/// What is still to be read of one member's stream.
struct Remainder {
  int member;
  int chunk_bits;
  std::size_t position;
  std::size_t begin;
  std::size_t end;
};

/// Where the ranks that a communicator has on one host run collectives. They are the members of its area.
struct Site : Pinned {
  /// Collective over the team, whose ranks are on this host. Null at all of them if any cannot have the memory.
  static std::unique_ptr<Site> open(const Team& team);

  Site(std::unique_ptr<Area> joined, const Team& team);

  int size() const { return area->size(); }
  int rank() const { return area->rank(); }
  std::span<const int> everyone() const { return flat.leaders; }
  bool has_tree() const { return tree.leaders.size() != flat.leaders.size(); }

  const std::unique_ptr<Area> area;
  /// Nonblocking calls, in order. The area serves the first alone.
  IntrusiveList<Pending> queue;
  std::vector<Remainder> remainders;  ///< Of the call being served.
  Tree flat;
  Tree tree;
  bool is_crowded = false;
  std::vector<int> ranks_in_comm;
};

}  // namespace halyard::mpi::coll::shared
