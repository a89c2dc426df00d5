#pragma once

#include <span>
#include <vector>

namespace halyard::mpi::coll::shared {

/// Two levels, for short operands among many ranks. Ranks that share a cache form groups; a group's lowest rank sums it
/// up, and every rank reads those leaders alone. So one line for each group crosses between caches.
struct Tree {
  /// Up to this many ranks read each other directly.
  static constexpr int widest = 16;

  /// `caches` holds a number for each rank, which is the same for those that share a cache.
  static Tree by_cache(std::span<const int> caches, int rank);
  /// Every rank leads a group of one.
  static Tree flat(int ranks, int rank);

  std::vector<int> leaders;
  /// This rank's group, if it leads one; else empty.
  std::vector<int> group;
  /// Whether each group's ranks are consecutive, as an operation that does not commute needs.
  bool keeps_order = true;
};

/// What `own_cache` gives where ranks take turns on the CPUs. Each level of a tree would then cost all of them a turn.
inline constexpr int crowded = -2;

/// A number for the last-level cache that this process is bound to, or one that all unbound processes share. The answer
/// is the same in every run with the same binding, and so is the order of a sum.
int own_cache(int ranks_in_team);

}  // namespace halyard::mpi::coll::shared
