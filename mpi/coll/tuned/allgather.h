#pragma once

#include "mpi/coll/tuned/ring.h"
#include "mpi/coll/within.h"

namespace halyard::mpi::coll::tuned {

template <class Executor>
void allgather_direct(Executor& executor, const Team& team, const std::optional<Data>& own, const Blocks& blocks) {
  exchange_with_all(executor, team, Blocks::repeated(own ? *own : blocks[team.rank()]), blocks);
  if (own) executor.copy(*own, blocks[team.rank()]);
}

/// Collects packed blocks from this rank's on, doubling their number in each round.
template <class Executor>
void allgather_bruck(Executor& executor, const Team& team, const Blocks& blocks) {
  const int rank = team.rank();
  const Stream packed = scratch_packed(executor, blocks.type(), blocks.packed_size(team));
  Count held = packed_size(blocks[rank]);
  executor.copy(blocks[rank], packed.part(0, held));
  for (Count distance = 1; distance < team.size(); distance *= 2) {
    const Count number = std::min(distance, team.size() - distance);
    const Stream sent = packed.part(0, blocks.packed_size(team, rank, number));
    const Stream received = packed.part(held, blocks.packed_size(team, team.after(rank, distance), number));
    executor.exchange(team.behind(distance), sent, team.ahead(distance), received);
    held += received.size();
  }
  copy_packed<Packing::unpack>(executor, team, blocks, rank, packed, 1);
}

template <class Executor>
void allgather_linear(Executor& executor, const Team& team, const Blocks& blocks) {
  team.rank() == 0 ? receive_from_all(executor, team, blocks) : executor.send(team[0], blocks[team.rank()]);
  executor.wait();
  bcast_blocks(executor, team, team, blocks);
}

/// Ranks pair up. Then each turns to its two neighbours in turn, and swaps the pair of blocks that it got last.
template <class Executor>
void allgather_neighbor(Executor& executor, const Team& team, const Blocks& blocks) {
  const int rank = team.rank();
  executor.exchange(team[rank ^ 1], blocks[rank], team[rank ^ 1], blocks[rank ^ 1]);
  const int own_pair = rank & ~1;
  int latest_pair = own_pair;
  for (int step = 1; step < team.size() / 2; ++step) {
    const bool looks_ahead = rank % 2 == step % 2;
    const Partner neighbour = looks_ahead ? team.ahead(1) : team.behind(1);
    const int distance = step + step % 2;
    const int pair = looks_ahead ? team.after(own_pair, distance) : team.before(own_pair, distance);
    for (const int half : {0, 1}) executor.receive(neighbour, blocks[pair + half]);
    for (const int half : {0, 1}) executor.send(neighbour, blocks[latest_pair + half]);
    executor.wait();
    latest_pair = pair;
  }
}

/// Each block goes down a binomial tree from its rank. The distances halve as the number of blocks doubles, so most
/// data takes the shortest ways.
template <class Executor>
void allgather_sparbit(Executor& executor, const Team& team, const Blocks& blocks) {
  for (Count distance = std::bit_floor(static_cast<unsigned>(team.size() - 1)); distance != 0; distance /= 2) {
    Window window;
    for (Count behind = 0; behind + distance < team.size(); behind += 2 * distance) {
      window.make_room(executor);
      executor.receive(team.behind(distance), blocks[team.before(team.rank(), behind + distance)]);
      executor.send(team.ahead(distance), blocks[team.before(team.rank(), behind)]);
    }
    executor.wait();
  }
}

template <class Executor>
[[gnu::noinline]] void allgather_in_place(Executor& executor, const Team& team, const Blocks& blocks,
                                          Allgather algorithm) {
  switch (algorithm) {
    case Allgather::linear:
      return allgather_linear(executor, team, blocks);
    case Allgather::bruck:
      return allgather_bruck(executor, team, blocks);
    case Allgather::recursive_doubling:
      return Spreading(team).by_doubling(executor, blocks);
    case Allgather::neighbor:
      return allgather_neighbor(executor, team, blocks);
    case Allgather::sparbit:
      return allgather_sparbit(executor, team, blocks);
    default:
      return Spreading(team).round_ring(executor, blocks);
  }
}

template <class Executor>
void allgather(Executor& executor, const Team& team, const std::optional<Data>& own, const Blocks& blocks,
               const Method& method) {
  const auto algorithm = method.as<Allgather>();
  if (algorithm == Allgather::direct || algorithm == Allgather::two_proc) {
    allgather_direct(executor, team, own, blocks);
  } else {
    if (own) executor.copy(*own, blocks[team.rank()]);
    allgather_in_place(executor, team, blocks, algorithm);
  }
  executor.wait();
}

/// It has the same algorithms but for recursive doubling, in the same order.
template <class Executor>
void allgatherv(Executor& executor, const Team& team, const std::optional<Data>& own, const Blocks& blocks,
                const Method& method) {
  allgather(executor, team, own, blocks, {method.algorithm + (method.as<Allgatherv>() >= Allgatherv::ring ? 1 : 0)});
}

}  // namespace halyard::mpi::coll::tuned
