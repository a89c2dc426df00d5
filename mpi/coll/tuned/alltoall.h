#pragma once

#include "mpi/coll/within.h"

namespace halyard::mpi::coll::tuned {

/// Empty messages let a disagreement about an empty block be reported at once, but would make a sparse exchange among
/// many ranks cost as much as a full one.
inline bool skips_empty(const Team& team, const Blocks& blocks) {
  return !blocks.is_regular() && std::max(team.size(), team.comm().size()) > 8;
}

template <class Executor>
void alltoall_direct(Executor& executor, const Team& team, const Exchange& exchange, Window window) {
  exchange_with_all(executor, team, exchange.sent, exchange.received, skips_empty(team, exchange.received), window);
  if (!team.is_remote()) executor.copy(exchange.sent[team.rank()], exchange.received[team.rank()]);
}

/// Pairs swap their blocks, so the extra memory is that of one block. In round r, rank a meets rank r - a.
template <class Executor>
[[gnu::noinline]] void alltoall_swap(Executor& executor, const Team& team, const Blocks& blocks) {
  Count largest = 0;
  for (int rank = 0; rank < team.size(); ++rank) largest = std::max(largest, packed_size(blocks[rank]));
  std::byte* const spare = executor.scratch(static_cast<std::size_t>(largest));
  for (int round = 0; round < team.size(); ++round) {
    const int other = team.before(round, team.rank());
    const Data block = blocks[other];
    const Stream outgoing = packed_at(spare, *block.type, packed_size(block));
    if (other == team.rank() || (outgoing.size() == 0 && skips_empty(team, blocks))) continue;
    executor.copy(block, outgoing);
    executor.exchange(team[other], outgoing, team[other], block);
  }
}

/// Slot i holds a block that travels i ranks in all: in each round, those with one bit of i set move on by that much.
/// All blocks are read before any is written, so this works in place too.
template <class Executor>
[[gnu::noinline]] void alltoall_bruck(Executor& executor, const Team& team, const Blocks& sent,
                                      const Blocks& received) {
  const Count ranks = team.size();
  const Count block = packed_size(received[0]);
  const Stream slots = scratch_packed(executor, received.type(), ranks * block);
  const Stream outgoing = scratch_packed(executor, received.type(), ranks / 2 * block);
  const Stream incoming = scratch_packed(executor, received.type(), ranks / 2 * block);
  const auto slot = [&](int index) { return slots.part(index * block, block); };

  for (int index = 0; index < ranks; ++index) executor.copy(sent[team.after(team.rank(), index)], slot(index));
  for (Count distance = 1; distance < ranks; distance *= 2) {
    // Returns the part of `message` that the moving slots fill.
    const auto for_moving_runs = [&](const Stream& message, const auto& copy) {
      Count filled = 0;
      for (Count first = distance; first < ranks; first += 2 * distance) {
        const Count bytes = std::min(distance, ranks - first) * block;
        copy(slots.part(first * block, bytes), message.part(filled, bytes));
        filled += bytes;
      }
      return message.part(0, filled);
    };
    const Stream message =
        for_moving_runs(outgoing, [&](const Stream& run, const Stream& part) { executor.copy(run, part); });
    executor.exchange(team.ahead(distance), message, team.behind(distance), incoming.part(0, message.size()));
    for_moving_runs(incoming, [&](const Stream& run, const Stream& part) { executor.copy(part, run); });
  }
  for (int index = 0; index < ranks; ++index) executor.copy(slot(index), received[team.before(team.rank(), index)]);
}

inline Window alltoall_window(const Method& method) {
  constexpr int default_requests = 8;
  if (method.as<Alltoall>() == Alltoall::linear) return Window();
  if (method.as<Alltoall>() != Alltoall::linear_sync) return Window(1);
  return Window(method.requests == 0 ? default_requests : method.requests);
}

template <class Executor>
void alltoall(Executor& executor, const Team& team, const Exchange& exchange, const Method& method) {
  if (method.as<Alltoall>() == Alltoall::bruck) return alltoall_bruck(executor, team, exchange.sent, exchange.received);
  if (exchange.is_in_place) return alltoall_swap(executor, team, exchange.received);
  alltoall_direct(executor, team, exchange, alltoall_window(method));
}

}  // namespace halyard::mpi::coll::tuned
