#pragma once

// The collectives and their algorithms, under Open MPI's numbers and names. Users' scripts and rules files hold both,
// so neither may ever change.

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

namespace halyard::mpi::coll::tuned {

enum class Collective {
  // clang-format off
  allgather, allgatherv, allreduce, alltoall, alltoallv, alltoallw, barrier, bcast, exscan, gather, gatherv, reduce,
  reduce_scatter, reduce_scatter_block, scan, scatter, scatterv,
  neighbor_allgather, neighbor_allgatherv, neighbor_alltoall, neighbor_alltoallv, neighbor_alltoallw,
  // clang-format on
};
inline constexpr std::size_t collective_count = static_cast<std::size_t>(Collective::neighbor_alltoallw) + 1;

enum class Allgather { linear = 1, bruck, recursive_doubling, ring, neighbor, two_proc, sparbit, direct };
enum class Allgatherv { linear = 1, bruck, ring, neighbor, two_proc, sparbit, direct };
enum class Allreduce { linear = 1, nonoverlapping, recursive_doubling, ring, segmented_ring, rabenseifner, allgather };
enum class Alltoall { linear = 1, pairwise, bruck, linear_sync, two_proc };
enum class Alltoallv { linear = 1, pairwise };
enum class Barrier { linear = 1, double_ring, recursive_doubling, bruck, two_proc, tree };
enum class Bcast {
  linear = 1,
  chain,
  pipeline,
  split_binary,
  binary,
  binomial,
  knomial,
  scatter_doubling,
  scatter_ring
};
enum class Gather { linear = 1, binomial, linear_sync };
enum class Reduce { linear = 1, chain, pipeline, binary, binomial, in_order_binary, rabenseifner, knomial };
enum class ReduceScatter { nonoverlapping = 1, recursive_halving, ring, butterfly, pairwise };
enum class ReduceScatterBlock { linear = 1, recursive_doubling, recursive_halving, butterfly, pairwise };
/// Of exscan too.
enum class Scan { linear = 1, recursive_doubling };
enum class Scatter { linear = 1, binomial, linear_nb };

/// An algorithm's number. Each of the enumerations above converts to it.
struct AlgorithmNumber {
  constexpr AlgorithmNumber(auto value) : number(static_cast<int>(value)) {}  // NOLINT(google-explicit-constructor)
  constexpr operator int() const { return number; }                           // NOLINT(google-explicit-constructor)

  int number;
};

/// An algorithm with its settings. It reads those that the catalogue says it takes, and 0 is their default.
struct Method {
  AlgorithmNumber algorithm = 0;  ///< 0 stands for the built-in choice.
  int fanout = 0;
  std::int64_t segment = 0;  ///< In bytes.
  int requests = 0;

  template <class Enumeration>
  Enumeration as() const {
    return static_cast<Enumeration>(algorithm.number);
  }
};

/// What an algorithm needs of a call.
enum class Needs { nothing, two_ranks, even_ranks, commutative, separate_buffers, like_hosts };

/// The settings that an algorithm reads.
struct Takes {
  bool fanout = false;
  bool segment = false;
  bool requests = false;
};

struct Algorithm {
  AlgorithmNumber number;
  std::string_view name;
  Takes takes = {};
  Needs needs = Needs::nothing;
  /// Its name in another release of Open MPI.
  std::string_view other_name = {};
};

struct CollectiveEntry {
  Collective id;
  /// As in `coll_tuned_<name>_algorithm`.
  std::string_view name;
  /// Numbered from 1, in order. Empty where there is no choice.
  std::span<const Algorithm> algorithms = {};

  /// Null for a number that it lacks, and for 0.
  const Algorithm* find(std::int64_t number) const {
    return number >= 1 && number <= std::ssize(algorithms) ? &algorithms[number - 1] : nullptr;
  }
  /// Reads a number or a name; "ignore" is 0. Throws an `Error` that lists the choices.
  int number_of(std::string_view word) const;
};

/// In the order of their ids. Usable during static initialisation.
std::span<const CollectiveEntry, collective_count> collectives();

inline const CollectiveEntry& entry_of(Collective collective) {
  return collectives()[static_cast<std::size_t>(collective)];
}

/// Written by `record_algorithm`.
inline constinit std::array<int, collective_count> latest_algorithms{};

/// The number of the algorithm in this rank's latest call of the collective; 0 if none of the catalogue's served it.
inline int algorithm_used(Collective collective) { return latest_algorithms[static_cast<std::size_t>(collective)]; }

}  // namespace halyard::mpi::coll::tuned
