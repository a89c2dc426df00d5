#pragma once

// Runs an algorithm of the catalogue, among the ranks of a team that is not remote. The method has to be one that can
// serve the call. Transfers may be left under way. The definitions are compiled once for each executor; see
// instantiate.h.

#include "mpi/coll/arguments.h"
#include "mpi/coll/tuned/catalogue.h"

namespace halyard::mpi::coll::tuned {

/// `own` is empty if this rank's block is in place already.
template <class Executor>
void allgather(Executor& executor, const Team& team, const std::optional<Data>& own, const Blocks& blocks,
               const Method& method);
template <class Executor>
void allgatherv(Executor& executor, const Team& team, const std::optional<Data>& own, const Blocks& blocks,
                const Method& method);

template <class Executor>
void allreduce(Executor& executor, const Team& team, const Operands& operands, const Method& method);

/// Alltoallv's algorithms are alltoall's first two. The first also serves a remote team.
template <class Executor>
void alltoall(Executor& executor, const Team& team, const Exchange& exchange, const Method& method);

template <class Executor>
void barrier(Executor& executor, const Team& team, const Method& method);

/// Whether each rank gets all of a broadcast from its parent in a tree.
constexpr bool is_plain_tree(Bcast algorithm) {
  return algorithm <= Bcast::knomial && algorithm != Bcast::split_binary;
}

/// It has finished with the data when it returns.
template <class Executor>
void bcast(Executor& executor, const Team& team, const Stream& data, int root, const Method& method);

/// The linear algorithms of these two also serve varying blocks, and a remote team.
template <class Executor>
void gather(Executor& executor, const Team& team, const Fan& fan, const Method& method);
template <class Executor>
void scatter(Executor& executor, const Team& team, const Fan& fan, const Method& method);

/// Only the root needs room for a result. It has finished with the operands when it returns.
template <class Executor>
void reduce(Executor& executor, const Team& team, const Operands& operands, int root, const Method& method);

template <class Executor>
void reduce_scatter(Executor& executor, const Team& team, const Shares& shares, const Method& method);
template <class Executor>
void reduce_scatter_block(Executor& executor, const Team& team, const Shares& shares, const Method& method);

template <class Executor>
void scan(Executor& executor, const Team& team, const Operands& operands, const Method& method);
template <class Executor>
void exscan(Executor& executor, const Team& team, const Operands& operands, const Method& method);

}  // namespace halyard::mpi::coll::tuned
