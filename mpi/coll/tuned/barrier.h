#pragma once

#include "mpi/coll/tuned/bcast.h"
#include "mpi/coll/tuned/hypercube.h"

namespace halyard::mpi::coll::tuned {

/// Word goes up the tree and down again.
template <class Executor>
[[gnu::noinline]] void barrier_tree(Executor& executor, const Team& team, Shape shape, const Stream& nothing) {
  const Tree tree(team, 0, shape);
  Window window;
  for (int child = 0; child < tree.children(); ++child) {
    window.make_room(executor);
    executor.receive(tree.child(child), nothing);
  }
  executor.wait();
  if (!tree.is_top()) executor.send(tree.parent(), nothing);
  pass_down(executor, tree, nothing);
}

/// A token goes round once to find that all have arrived, and again to tell them.
template <class Executor>
[[gnu::noinline]] void barrier_double_ring(Executor& executor, const Team& team, const Stream& nothing) {
  for (int round = 0; round < 2 && team.size() > 1; ++round) {
    if (team.rank() == 0) executor.send(team.ahead(1), nothing);
    executor.receive(team.behind(1), nothing);
    executor.wait();
    if (team.rank() != 0) executor.send(team.ahead(1), nothing);
  }
}

template <class Executor>
[[gnu::noinline]] void barrier_recursive_doubling(Executor& executor, const Team& team, const Stream& nothing) {
  const Hypercube cube(team);
  if (cube.is_guest()) return executor.exchange(team.behind(1), nothing, team.behind(1), nothing);
  if (cube.has_guest()) executor.receive(team.ahead(1), nothing);
  executor.wait();
  for (int bit = 1; bit < cube.size(); bit *= 2)
    executor.exchange(cube.across(bit), nothing, cube.across(bit), nothing);
  if (cube.has_guest()) executor.send(team.ahead(1), nothing);
}

template <class Executor>
void barrier(Executor& executor, const Team& team, const Method& method) {
  const Stream nothing = no_data();
  switch (method.as<Barrier>()) {
    case Barrier::linear:
      return barrier_tree(executor, team, Shape::flat(), nothing);
    case Barrier::tree:
      return barrier_tree(executor, team, Shape::binomial(), nothing);
    case Barrier::double_ring:
      return barrier_double_ring(executor, team, nothing);
    case Barrier::recursive_doubling:
      return barrier_recursive_doubling(executor, team, nothing);
    case Barrier::bruck:
    case Barrier::two_proc:
      for (Count distance = 1; distance < team.size(); distance *= 2)
        executor.exchange(team.ahead(distance), nothing, team.behind(distance), nothing);
  }
}

}  // namespace halyard::mpi::coll::tuned
