#pragma once

// Each of these gives all ranks the same bits: either one rank computes an element, or all do so alike.

#include <vector>

#include "mpi/coll/tuned/reduce.h"
#include "mpi/coll/tuned/ring.h"

namespace halyard::mpi::coll::tuned {

/// Runs `among_corners`, which leaves the result at each corner, and serves the guests.
template <class Executor, class Algorithm>
void on_hypercube(Executor& executor, const Team& team, const Operands& operands, const Algorithm& among_corners) {
  const Hypercube cube(team);
  Accumulator partial(executor, operands);
  fold_in(executor, team, cube, partial);
  if (cube.is_guest()) return executor.receive(team.behind(1), operands.output());
  among_corners(cube, partial);
  if (cube.has_guest()) executor.send(team.ahead(1), operands.output());
}

/// Both partners compute the same thing, with the operands in the same order even if the operation commutes: the
/// minimum of two zeros, or a sum of NaNs, depends on it, and all ranks are to get the same bits.
template <class Executor>
[[gnu::flatten]] void allreduce_recursive_doubling(Executor& executor, const Team& team, const Operands& operands) {
  on_hypercube(executor, team, operands, [](const Hypercube& cube, Accumulator<Executor>& partial) {
    for (int bit = 1; bit < cube.size(); bit *= 2) {
      const Partner partner = cube.across(bit);
      partial.exchange(partner, partial.value(), partner, cube.operand_across(bit));
    }
    partial.settle();
  });
}

/// Recursive halving, and the same way back.
template <class Executor>
[[gnu::noinline]] void allreduce_rabenseifner(Executor& executor, const Team& team, const Operands& operands) {
  on_hypercube(executor, team, operands, [&](const Hypercube& cube, Accumulator<Executor>& partial) {
    reduce_by_halving(cube, operands, partial);
    partial.settle();
    const Data output = operands.output();
    for (int bit = cube.size() / 2; bit != 0; bit /= 2) {
      const auto share_of = [&](int corner) { return slice(output, Hypercube::share(corner, 2 * bit, output.count)); };
      executor.exchange(cube.across(bit), share_of(cube.corner()), cube.across(bit), share_of(cube.corner() ^ bit));
    }
  });
}

/// Goes round the ring twice for each stretch of one segment per rank: to reduce, and to spread the results.
template <class Executor>
[[gnu::noinline]] void allreduce_ring(Executor& executor, const Team& team, const Operands& operands, Count segment) {
  const Count count = operands.input.count;
  const Count longest = std::min(elements_per_segment(operands.input, segment), (count - 1) / team.size() + 1);
  RingReduction ring(executor, team, operands.reduction, slice(operands.input, 0, longest),
                     operands.result == operands.input.address);
  Count first = 0;
  do {
    const Range range{first, std::min(longest * team.size(), count - first)};
    const Blocks inputs = Blocks::split(slice(operands.input, range), team.size());
    const Blocks outputs = Blocks::split(slice(operands.output(), range), team.size());
    ring.run([&](int rank) { return inputs[rank]; }, outputs[team.rank()]);
    Spreading(team).round_ring(executor, outputs);
    first += range.count;
  } while (first < count);
}

/// Every rank gets every input, and combines them all.
template <class Executor>
[[gnu::noinline]] void allreduce_allgather(Executor& executor, const Team& team, const Operands& operands) {
  std::vector<Data> inputs(team.size());
  for (Data& input : inputs) input = scratch_like(executor, operands.input);
  exchange_with_all(executor, team, Blocks::repeated(operands.input), inputs);
  executor.copy(operands.input, inputs[team.rank()]);
  executor.wait();
  const Data output = operands.output();
  executor.copy(inputs.back(), output);
  for (int rank = team.size() - 2; rank >= 0; --rank)
    executor.combine(operands.reduction, inputs[rank], output, output);
}

template <class Executor>
void allreduce(Executor& executor, const Team& team, const Operands& operands, const Method& method) {
  switch (method.as<Allreduce>()) {
    case Allreduce::linear:
      reduce(executor, team, operands, 0, {Reduce::linear});
      return bcast(executor, team, operands.output(), 0, {Bcast::linear});
    case Allreduce::nonoverlapping:
      reduce_within(executor, team, operands, 0);
      return bcast_within(executor, team, operands.output(), 0);
    case Allreduce::recursive_doubling:
      return allreduce_recursive_doubling(executor, team, operands);
    case Allreduce::ring:
    case Allreduce::segmented_ring:
      return allreduce_ring(executor, team, operands, method.segment);
    case Allreduce::rabenseifner:
      return allreduce_rabenseifner(executor, team, operands);
    case Allreduce::allgather:
      return allreduce_allgather(executor, team, operands);
  }
}

}  // namespace halyard::mpi::coll::tuned
