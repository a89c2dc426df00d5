#pragma once

// Which algorithm serves a call. Every rank has to come to the same answer, so a choice may depend only on what all of
// them know alike: the team's size and amounts of data in bytes, never a count or a datatype's shape.

#include "mpi/api/types.h"
#include "runtime/bytes.h"

namespace halyard::mpi::coll {

inline constexpr Count kib = KiB;

enum class BcastAlgorithm { binomial, scatter_ring };

constexpr BcastAlgorithm choose_bcast(int ranks, Count bytes) {
  return ranks > 4 && bytes / ranks >= 64 * kib ? BcastAlgorithm::scatter_ring : BcastAlgorithm::binomial;
}

/// For gather and scatter with blocks of one size.
enum class FanAlgorithm { linear, binomial };

constexpr FanAlgorithm choose_fan(int ranks, Count block_bytes) {
  return ranks > 16 && block_bytes <= kib ? FanAlgorithm::binomial : FanAlgorithm::linear;
}

enum class AllgatherAlgorithm { direct, bruck, ring };

constexpr AllgatherAlgorithm choose_allgather(int ranks, Count total_bytes) {
  if (ranks <= 4) return AllgatherAlgorithm::direct;
  return total_bytes / ranks <= 4 * kib ? AllgatherAlgorithm::bruck : AllgatherAlgorithm::ring;
}

/// For blocks of one size.
enum class AlltoallAlgorithm { direct, bruck };

constexpr AlltoallAlgorithm choose_alltoall(int ranks, Count block_bytes) {
  return ranks > 32 && block_bytes <= 256 ? AlltoallAlgorithm::bruck : AlltoallAlgorithm::direct;
}

/// Empty messages let a disagreement about an empty block be reported, but would make a sparse exchange among many
/// ranks cost as much as a full one.
constexpr bool skips_empty_blocks(int ranks) { return ranks > 8; }

enum class ReduceAlgorithm { binomial, halving_gather };

constexpr ReduceAlgorithm choose_reduce(int ranks, Count bytes) {
  return ranks >= 4 && bytes > 64 * kib ? ReduceAlgorithm::halving_gather : ReduceAlgorithm::binomial;
}

enum class AllreduceAlgorithm { recursive_doubling, halving_doubling };

constexpr AllreduceAlgorithm choose_allreduce(Count bytes) {
  return bytes > 16 * kib ? AllreduceAlgorithm::halving_doubling : AllreduceAlgorithm::recursive_doubling;
}

enum class ReduceScatterAlgorithm { reduce_then_scatter, pairwise };

constexpr ReduceScatterAlgorithm choose_reduce_scatter(int ranks, Count total_bytes, bool is_commutative) {
  const bool pays = ranks <= 4 || total_bytes / ranks >= 4 * kib;
  return is_commutative && pays ? ReduceScatterAlgorithm::pairwise : ReduceScatterAlgorithm::reduce_then_scatter;
}

}  // namespace halyard::mpi::coll
