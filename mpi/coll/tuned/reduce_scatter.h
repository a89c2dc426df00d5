#pragma once

#include "mpi/coll/tuned/hypercube.h"
#include "mpi/coll/tuned/ring.h"
#include "mpi/coll/within.h"

namespace halyard::mpi::coll::tuned {

/// Each rank collects the contributions to its own share, from one other rank after another.
template <class Executor>
void reduce_scatter_pairwise(Executor& executor, const Team& team, const Shares& shares) {
  const Operands operands{shares.reduction, shares.of(team.rank(), shares.input),
                          shares.is_in_place() ? std::nullopt : std::optional(shares.output.address)};
  Accumulator partial(executor, operands);
  for (int distance = 1; distance < team.size(); ++distance) {
    partial.exchange(team.ahead(distance), shares.of(team.after(team.rank(), distance), shares.input),
                     team.behind(distance), Operand::either);
  }
  shares.is_in_place() ? executor.copy(partial.value(), shares.output) : partial.settle();
}

template <class Executor>
[[gnu::noinline]] void reduce_scatter_ring(Executor& executor, const Team& team, const Shares& shares) {
  const auto input_for = [&](int rank) { return shares.of(rank, shares.input); };
  Count longest = 0;
  for (int rank = 0; rank < team.size(); ++rank) longest = std::max(longest, input_for(rank).count);
  RingReduction(executor, team, shares.reduction, slice(shares.input, 0, longest), shares.is_in_place())
      .run(input_for, shares.output);
}

/// Recursive halving meets the farthest corner first, and leaves each with its own ranks' shares. A butterfly meets
/// the nearest first, which keeps operands in order, and leaves it with those of its mirror image.
template <class Executor>
[[gnu::noinline]] void reduce_scatter_halving(Executor& executor, const Team& team, const Shares& shares,
                                              bool is_butterfly) {
  const Hypercube cube(team);
  const Operands operands{shares.reduction, shares.input, std::nullopt};
  Accumulator partial(executor, operands);
  fold_in(executor, team, cube, partial);
  const auto of_corners = [&](int first, int number) {
    return shares.range(cube.rank_of(first), cube.rank_of(first + number));
  };
  int held = 0;
  for (int half = cube.size() / 2, nearest = 1; half != 0; half /= 2, nearest *= 2) {
    const int bit = is_butterfly ? nearest : half;
    if ((cube.corner() & bit) != 0) held += half;
    if (cube.is_guest()) continue;
    const Data given = partial.value(of_corners(held ^ half, half));
    partial.narrow(of_corners(held, half));
    partial.exchange(cube.across(bit), given, cube.across(bit), cube.operand_across(bit));
  }
  // Corner `held` in turn holds this corner's shares.
  if (team.rank() != cube.rank_of(held)) executor.receive(team[cube.rank_of(held)], shares.output);
  for (int rank = cube.rank_of(held); rank < cube.rank_of(held + 1) && !cube.is_guest(); ++rank) {
    const Data share = partial.value(shares.range(rank, rank + 1));
    rank == team.rank() ? executor.copy(share, shares.output) : executor.send(team[rank], share);
  }
}

/// Every rank computes the whole result.
template <class Executor>
[[gnu::noinline]] void reduce_scatter_doubling(Executor& executor, const Team& team, const Shares& shares) {
  const Data total = scratch_like(executor, shares.input);
  allreduce(executor, team, {shares.reduction, shares.input, total.address}, {Allreduce::recursive_doubling});
  executor.wait();
  executor.copy(shares.of(team.rank(), total), shares.output);
}

template <class Executor>
void reduce_scatter(Executor& executor, const Team& team, const Shares& shares, const Method& method) {
  switch (method.as<ReduceScatter>()) {
    case ReduceScatter::nonoverlapping:
      return scatter_shares(executor, team, shares, reduce_to_leader(executor, team, shares.reduction, shares.input));
    case ReduceScatter::recursive_halving:
      return reduce_scatter_halving(executor, team, shares, false);
    case ReduceScatter::ring:
      return reduce_scatter_ring(executor, team, shares);
    case ReduceScatter::butterfly:
      return reduce_scatter_halving(executor, team, shares, true);
    case ReduceScatter::pairwise:
      return reduce_scatter_pairwise(executor, team, shares);
  }
}

template <class Executor>
void reduce_scatter_block(Executor& executor, const Team& team, const Shares& shares, const Method& method) {
  switch (method.as<ReduceScatterBlock>()) {
    case ReduceScatterBlock::linear:
      return reduce_scatter(executor, team, shares, {ReduceScatter::nonoverlapping});
    case ReduceScatterBlock::recursive_doubling:
      return reduce_scatter_doubling(executor, team, shares);
    case ReduceScatterBlock::recursive_halving:
      return reduce_scatter_halving(executor, team, shares, false);
    case ReduceScatterBlock::butterfly:
      return reduce_scatter_halving(executor, team, shares, true);
    case ReduceScatterBlock::pairwise:
      return reduce_scatter_pairwise(executor, team, shares);
  }
}

}  // namespace halyard::mpi::coll::tuned
