#pragma once

#include "mpi/coll/tuned/hypercube.h"
#include "mpi/coll/tuned/tree.h"
#include "mpi/coll/within.h"

namespace halyard::mpi::coll::tuned {

/// How many elements make a segment. All ranks of a reduction pass the same datatype, so they agree on it.
inline Count elements_per_segment(const Data& data, Count segment) {
  if (segment == 0 || segment >= packed_size(data)) return data.count;
  return std::max<Count>(segment / data.type->size(), 1);
}

/// Leaves the result at the top. The send to the parent is left under way.
template <class Executor>
[[gnu::flatten]] void pass_up(Executor& executor, const Tree& tree, const Operands& operands, Operand from_children) {
  Accumulator partial(executor, operands);
  for (int child = 0; child < tree.children(); ++child) partial.receive(tree.child(child), from_children);
  tree.is_top() ? partial.settle() : executor.send(tree.parent(), partial.value());
}

template <class Executor>
void pass_up_in_segments(Executor& executor, const Tree& tree, const Operands& operands, Operand from_children,
                         const Method& method) {
  const Count count = operands.input.count;
  const Count length = elements_per_segment(operands.input, method.segment);
  if (length == count) return pass_up(executor, tree, operands, from_children);
  Window window(method.requests);
  for (Count first = 0; first < count; first += length) {
    const Range range{first, std::min(length, count - first)};
    const auto result = operands.result ? std::optional(slice(operands.output(), range).address) : std::nullopt;
    window.make_room(executor);
    pass_up(executor, tree, {operands.reduction, slice(operands.input, range), result}, from_children);
  }
}

inline Shape reduce_shape(const Method& method) {
  switch (method.as<Reduce>()) {
    case Reduce::linear:
      return Shape::flat();
    case Reduce::chain:
      return Shape::chains(method.fanout);
    case Reduce::pipeline:
      return Shape::chains(1);
    case Reduce::binary:
    case Reduce::in_order_binary:
      return Shape::binary();
    case Reduce::knomial:
      return Shape::knomial(method.fanout);
    default:
      return Shape::binomial();
  }
}

/// Only the tree from rank 0 has its operands in order. Where they have to be, that rank hands the result to the root.
template <class Executor>
void reduce_tree(Executor& executor, const Team& team, const Operands& operands, int root, const Method& method) {
  const bool is_in_order = !operands.reduction.is_commutative() || method.as<Reduce>() == Reduce::in_order_binary;
  const Operand from_children = is_in_order ? Operand::right : Operand::either;
  const int top = is_in_order ? 0 : root;
  const Tree tree(team, top, reduce_shape(method));
  if (tree.is_top() && top != root) {
    const Data total = scratch_like(executor, operands.input);
    pass_up_in_segments(executor, tree, {operands.reduction, operands.input, total.address}, from_children, method);
    return executor.send(team[root], total);
  }
  pass_up_in_segments(executor, tree, operands, from_children, method);
  if (team.rank() != root || top == root) return;
  executor.wait();
  executor.receive(team[top], operands.output());
}

/// Recursive halving, after which the root gathers the shares.
template <class Executor>
[[gnu::noinline]] void reduce_rabenseifner(Executor& executor, const Team& team, const Operands& operands, int root) {
  const Hypercube cube(team);
  Accumulator partial(executor, operands);
  fold_in(executor, team, cube, partial);
  if (!cube.is_guest()) {
    reduce_by_halving(cube, operands, partial);
    team.rank() == root ? partial.settle() : executor.send(team[root], partial.value());
  }
  if (team.rank() != root) return;
  for_others(executor, team, [&](int rank) {
    const Range share = Hypercube::share(cube.corner_of(rank), cube.size(), operands.input.count);
    if (!cube.is_guest(rank)) executor.receive(team[rank], slice(operands.output(), share));
  });
}

template <class Executor>
void reduce(Executor& executor, const Team& team, const Operands& operands, int root, const Method& method) {
  method.as<Reduce>() == Reduce::rabenseifner ? reduce_rabenseifner(executor, team, operands, root)
                                              : reduce_tree(executor, team, operands, root, method);
  executor.wait();
}

}  // namespace halyard::mpi::coll::tuned
