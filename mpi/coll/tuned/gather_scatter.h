#pragma once

// Gather and scatter, which are each other's mirror image.

#include "mpi/coll/tuned/tree.h"
#include "mpi/coll/within.h"

namespace halyard::mpi::coll::tuned {

template <class Executor>
void gather_linear(Executor& executor, const Team& team, const Fan& fan) {
  if (!fan.blocks) return executor.send(team[fan.root], *fan.own);
  receive_from_all(executor, team, *fan.blocks);
  if (fan.own) executor.copy(*fan.own, (*fan.blocks)[fan.root]);
}

/// The root calls for two blocks at a time, so that none arrives before its receive.
template <class Executor>
[[gnu::noinline]] void gather_linear_sync(Executor& executor, const Team& team, const Fan& fan) {
  if (!fan.blocks) {
    executor.receive(team[fan.root], no_data());
    executor.wait();
    return executor.send(team[fan.root], *fan.own);
  }
  const auto call_for = [&](int rank) {
    executor.receive(team[rank], (*fan.blocks)[rank]);
    executor.send(team[rank], no_data());
  };
  for_others(executor, team, call_for, Window(2));
  if (fan.own) executor.copy(*fan.own, (*fan.blocks)[fan.root]);
}

template <class Executor>
void scatter_linear(Executor& executor, const Team& team, const Fan& fan, Window window) {
  if (!fan.blocks) return executor.receive(team[fan.root], *fan.own);
  send_to_all(executor, team, *fan.blocks, window);
  if (fan.own) executor.copy((*fan.blocks)[fan.root], *fan.own);
}

/// A subtree's blocks, packed in the order of its ranks.
class Subtree {
 public:
  template <class Executor>
  Subtree(Executor& executor, const Tree& tree, const Data& block)
      : tree_(tree),
        block_bytes_(packed_size(block)),
        all_(scratch_packed(executor, *block.type, tree.span() * block_bytes_)) {}

  const Stream& all() const { return all_; }
  Stream own() const { return all_.part(0, block_bytes_); }
  Stream of_child(int child) const {
    return all_.part(tree_.distance_to(child) * block_bytes_, tree_.span_of(child) * block_bytes_);
  }

 private:
  const Tree& tree_;
  Count block_bytes_;
  Stream all_;
};

template <class Executor>
[[gnu::noinline]] void gather_binomial(Executor& executor, const Team& team, const Fan& fan) {
  const Tree tree(team, fan.root, Shape::binomial());
  const Subtree subtree(executor, tree, fan.block());
  for (int child = 0; child < tree.children(); ++child) executor.receive(tree.child(child), subtree.of_child(child));
  if (fan.own) executor.copy(*fan.own, tree.is_top() ? (*fan.blocks)[fan.root] : subtree.own());
  executor.wait();
  if (!tree.is_top()) return executor.send(tree.parent(), subtree.all());
  copy_packed<Packing::unpack>(executor, team, *fan.blocks, fan.root, subtree.all(), 1);
}

template <class Executor>
[[gnu::noinline]] void scatter_binomial(Executor& executor, const Team& team, const Fan& fan) {
  const Tree tree(team, fan.root, Shape::binomial());
  const Subtree subtree(executor, tree, fan.block());
  if (tree.is_top()) {
    copy_packed<Packing::pack>(executor, team, *fan.blocks, fan.root, subtree.all(), 1);
  } else {
    executor.receive(tree.parent(), subtree.all());
    executor.wait();
  }
  for (int child = tree.children() - 1; child >= 0; --child) executor.send(tree.child(child), subtree.of_child(child));
  if (fan.own) executor.copy(tree.is_top() ? (*fan.blocks)[fan.root] : subtree.own(), *fan.own);
}

template <class Executor>
void gather(Executor& executor, const Team& team, const Fan& fan, const Method& method) {
  if (method.as<Gather>() == Gather::binomial) return gather_binomial(executor, team, fan);
  executor.allow_short_messages();
  method.as<Gather>() == Gather::linear ? gather_linear(executor, team, fan) : gather_linear_sync(executor, team, fan);
}

template <class Executor>
void scatter(Executor& executor, const Team& team, const Fan& fan, const Method& method) {
  if (method.as<Scatter>() == Scatter::binomial) return scatter_binomial(executor, team, fan);
  executor.allow_short_messages();
  scatter_linear(executor, team, fan, Window(method.as<Scatter>() == Scatter::linear ? 1 : method.requests));
}

}  // namespace halyard::mpi::coll::tuned
