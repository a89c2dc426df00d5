#pragma once

#include <algorithm>
#include <bit>

#include "mpi/coll/team.h"

namespace halyard::mpi::coll {

/// This rank's place in a binomial tree. Its subtree is the `span()` ranks from its own on, round the ring, and its
/// children are those among them whose distance from it is a power of two.
class BinomialTree {
 public:
  BinomialTree(const Team& team, int root) : team_(team), position_(team.before(team.rank(), root)) {}

  bool is_root() const { return position_ == 0; }
  Partner parent() const { return team_.behind(lowest_bit()); }
  int span() const { return is_root() ? team_.size() : std::min(lowest_bit(), team_.size() - position_); }
  /// The size of the subtree of the child at this distance.
  Count span_at(Count distance) const { return std::min(distance, span() - distance); }
  /// 0 for a leaf.
  Count farthest_child() const { return std::bit_floor(static_cast<unsigned>(span() - 1)); }

 private:
  int lowest_bit() const { return position_ & -position_; }

  const Team& team_;
  int position_;
};

}  // namespace halyard::mpi::coll
