#pragma once

#include "mpi/coll/bcast.h"

namespace halyard::mpi::coll {

// In all of these, `own` is empty if this rank's block is in place already.

template <class Executor>
void allgather_direct(Executor& executor, const Team& team, const std::optional<Data>& own, const Blocks& blocks) {
  exchange_with_all(executor, team, Blocks::repeated(own ? *own : blocks[team.rank()]), blocks);
  if (own) executor.copy(*own, blocks[team.rank()]);
  executor.wait();
}

/// Collects packed blocks from this rank's on, doubling their number in each round.
template <class Executor>
void allgather_bruck(Executor& executor, const Team& team, const std::optional<Data>& own, const Blocks& blocks) {
  const int rank = team.rank();
  const Data packed = scratch_bytes(executor, blocks.packed_size(team));
  Count held = packed_size(blocks[rank]);
  executor.copy(own ? *own : blocks[rank], slice(packed, 0, held));
  for (Count distance = 1; distance < team.size(); distance *= 2) {
    const Count number = std::min(distance, team.size() - distance);
    const Data sent = slice(packed, 0, blocks.packed_size(team, rank, number));
    const Data received = slice(packed, held, blocks.packed_size(team, team.after(rank, distance), number));
    executor.exchange(team.behind(distance), sent, team.ahead(distance), received);
    held += received.count;
  }
  copy_packed<Packing::unpack>(executor, team, blocks, rank, packed);
}

template <class Executor>
void allgather_ring(Executor& executor, const Team& team, const std::optional<Data>& own, const Blocks& blocks) {
  if (own) executor.copy(*own, blocks[team.rank()]);
  pass_round_ring(executor, team, blocks);
}

/// Each group's rank 0 gathers the other group's blocks, and broadcasts them.
template <class Executor>
void allgather_between(Executor& executor, const Team& remote, const Data& own, const Blocks& blocks) {
  const bool leads = remote.rank() == 0;
  const Data packed = scratch_bytes(executor, blocks.packed_size(remote));
  executor.send(remote[0], own);
  if (leads) receive_from_all(executor, remote, blocks);
  executor.wait();
  if (leads) copy_packed<Packing::pack>(executor, remote, blocks, 0, packed);
  bcast_within(executor, remote.local(), packed, 0);
  if (!leads) copy_packed<Packing::unpack>(executor, remote, blocks, 0, packed);
}

template <class Executor>
void allgather(Executor& executor, const Team& team, const std::optional<Data>& own, const Blocks& blocks) {
  if (team.is_remote()) return allgather_between(executor, team, *own, blocks);
  switch (choose_allgather(team.size(), blocks.packed_size(team))) {
    case AllgatherAlgorithm::direct:
      return allgather_direct(executor, team, own, blocks);
    case AllgatherAlgorithm::bruck:
      return allgather_bruck(executor, team, own, blocks);
    case AllgatherAlgorithm::ring:
      return allgather_ring(executor, team, own, blocks);
  }
}

}  // namespace halyard::mpi::coll
