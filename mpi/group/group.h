#pragma once

#include <vector>

#include "mpi/api/types.h"
#include "mpi/group/rank_map.h"
#include "transport/pml/pml.h"

namespace halyard::mpi {

/// An ordered set of processes. It never changes.
class Group : public Object {
 public:
  /// `rank` is this process's, or MPI_UNDEFINED.
  Group(RankMap peers, int size, int rank) : peers_(std::move(peers)), size_(size), rank_(rank) {}

  int size() const { return size_; }
  int rank() const { return rank_; }
  const RankMap& peers() const { return peers_; }
  /// MPI_UNDEFINED for a process outside the group.
  int rank_of(pml::PeerId peer) const;
  bool contains(pml::PeerId peer) const { return rank_of(peer) != MPI_UNDEFINED; }

 private:
  RankMap peers_;
  int size_;
  int rank_;
  mutable std::vector<int> ranks_by_peer_;  ///< Sorted when `rank_of` first needs it.
};

/// The group of these distinct processes; MPI_GROUP_EMPTY for none.
Ref<Group> make_group(std::span<const pml::PeerId> peers);
/// The members of `first`, then those of `second` that are not among them.
Ref<Group> join(const Group& first, const Group& second);
/// MPI_IDENT, MPI_SIMILAR or MPI_UNEQUAL.
int compare(const Group& first, const Group& second);

/// Makes MPI_GROUP_EMPTY, and notes which process this is.
void start_groups(pml::PeerId self);

}  // namespace halyard::mpi
