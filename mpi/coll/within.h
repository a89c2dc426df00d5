#pragma once

// Collectives as steps of something larger: the built-in choice, on any team that is not remote. The user's choices do
// not reach these, and they leave no record. Transfers may be left under way, as in tuned/algorithms.h.

#include "mpi/coll/direct.h"
#include "mpi/coll/tuned/algorithms.h"
#include "mpi/coll/tuned/built_in.h"

namespace halyard::mpi::coll {

using tuned::Collective;

[[gnu::always_inline]] inline tuned::Method built_in_for(const Team& team, Collective collective, Count bytes) {
  return tuned::built_in({collective, team.size(), bytes}, team.comm());
}

template <class Executor>
void barrier_within(Executor& executor, const Team& team) {
  tuned::barrier(executor, team, built_in_for(team, Collective::barrier, 0));
}

template <class Executor>
void bcast_within(Executor& executor, const Team& team, const Stream& data, int root) {
  tuned::bcast(executor, team, data, root, built_in_for(team, Collective::bcast, data.size()));
}

template <class Executor>
void reduce_within(Executor& executor, const Team& team, const Operands& operands, int root) {
  tuned::reduce(executor, team, operands, root, built_in_for(team, Collective::reduce, packed_size(operands.input)));
}

template <class Executor>
void allreduce_within(Executor& executor, const Team& team, const Operands& operands) {
  tuned::allreduce(executor, team, operands, built_in_for(team, Collective::allreduce, packed_size(operands.input)));
}

/// The blocks may vary. `own` is empty if this rank's is in place already.
template <class Executor>
void allgather_within(Executor& executor, const Team& team, const std::optional<Data>& own, const Blocks& blocks) {
  const Count block_bytes = blocks.packed_size(team) / team.size();
  tuned::allgatherv(executor, team, own, blocks, built_in_for(team, Collective::allgatherv, block_bytes));
}

/// Returns where the result is, at rank 0; at the others it has only the result's shape.
template <class Executor>
Data reduce_to_leader(Executor& executor, const Team& team, const Reduction& reduction, const Data& input) {
  if (team.size() == 1) return input;
  const Data total = team.rank() == 0 ? scratch_like(executor, input) : input;
  reduce_within(executor, team, {reduction, input, team.rank() == 0 ? std::optional(total.address) : std::nullopt}, 0);
  return total;
}

/// `total` counts at rank 0 only.
template <class Executor>
void scatter_shares(Executor& executor, const Team& team, const Shares& shares, const Data& total) {
  if (team.rank() != 0) return executor.receive(team[0], shares.output);
  for_others(executor, team, [&](int rank) { executor.send(team[rank], shares.of(rank, total)); });
  executor.copy(shares.of(0, total), shares.output);
}

/// Rank 0 of `team` has the blocks of all ranks of `owners`, and broadcasts them.
template <class Executor>
void bcast_blocks(Executor& executor, const Team& team, const Team& owners, const Blocks& blocks) {
  if (blocks.is_regular()) return bcast_within(executor, team, blocks.run(0, owners.size()), 0);
  const Stream packed = scratch_packed(executor, blocks.type(), blocks.packed_size(owners));
  if (team.rank() == 0) copy_packed<Packing::pack>(executor, owners, blocks, 0, packed);
  bcast_within(executor, team, packed, 0);
  if (team.rank() != 0) copy_packed<Packing::unpack>(executor, owners, blocks, 0, packed);
}

/// Each group's rank 0 gathers the other group's blocks, and broadcasts them.
template <class Executor>
void allgather_between(Executor& executor, const Team& remote, const Data& own, const Blocks& blocks) {
  executor.send(remote[0], own);
  if (remote.rank() == 0) receive_from_all(executor, remote, blocks);
  executor.wait();
  bcast_blocks(executor, remote.local(), remote, blocks);
}

}  // namespace halyard::mpi::coll
