#pragma once

#include "mpi/coll/binomial_tree.h"
#include "mpi/coll/direct.h"
#include "mpi/coll/hypercube.h"

namespace halyard::mpi::coll {

// In all of these, only the root has a result.

template <class Executor>
[[gnu::flatten]] void reduce_binomial(Executor& executor, const Team& team, const Operands& operands, int root) {
  // Only the tree from rank 0 has its operands in order.
  const bool is_commutative = operands.reduction.is_commutative();
  const int top = is_commutative ? root : 0;
  const BinomialTree tree(team, top);
  Accumulator partial(executor, operands);
  for (Count distance = 1; distance < tree.span(); distance *= 2) {
    partial.receive(team.ahead(distance), is_commutative ? Operand::either : Operand::right);
  }
  if (tree.is_root() && top == root) return partial.settle();
  executor.send(tree.is_root() ? team[root] : tree.parent(), partial.value());
  executor.wait();
  if (team.rank() == root) executor.receive(team[top], operands.output());
  executor.wait();
}

template <class Executor>
void reduce_halving_gather(Executor& executor, const Team& team, const Operands& operands, int root) {
  const Hypercube cube(team);
  Accumulator partial(executor, operands);
  fold_in(executor, team, cube, partial);
  if (!cube.is_guest()) {
    reduce_by_halving(cube, operands, partial);
    team.rank() == root ? partial.settle() : executor.send(team[root], partial.value());
  }
  if (team.rank() == root) {
    for_others(executor, team, [&](int rank) {
      const Range share = Hypercube::share(cube.corner_of(rank), cube.size(), operands.input.count);
      if (!cube.is_guest(rank)) executor.receive(team[rank], slice(operands.output(), share));
    });
  }
  executor.wait();
}

template <class Executor>
void reduce_within(Executor& executor, const Team& team, const Operands& operands, int root) {
  switch (choose_reduce(team.size(), packed_size(operands.input))) {
    case ReduceAlgorithm::binomial:
      return reduce_binomial(executor, team, operands, root);
    case ReduceAlgorithm::halving_gather:
      return reduce_halving_gather(executor, team, operands, root);
  }
}

/// Returns where the result is, at rank 0; at the others it has only the result's shape.
template <class Executor>
Data reduce_to_leader(Executor& executor, const Team& team, const Reduction& reduction, const Data& input) {
  if (team.size() == 1) return input;
  const Data total = team.rank() == 0 ? scratch_like(executor, input) : input;
  reduce_within(executor, team, {reduction, input, team.rank() == 0 ? std::optional(total.address) : std::nullopt}, 0);
  return total;
}

}  // namespace halyard::mpi::coll
