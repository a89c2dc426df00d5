#pragma once

#include "mpi/coll/tuned/ring.h"
#include "mpi/coll/tuned/tree.h"
#include "mpi/coll/within.h"

namespace halyard::mpi::coll::tuned {

/// The largest subtrees come first.
template <class Executor>
void send_to_children(Executor& executor, const Tree& tree, const Stream& data) {
  Window window;
  for (int child = tree.children() - 1; child >= 0; --child) {
    window.make_room(executor);
    executor.send(tree.child(child), data);
  }
  executor.wait();
}

template <class Executor>
void pass_down(Executor& executor, const Tree& tree, const Stream& data) {
  if (!tree.is_top()) {
    executor.receive(tree.parent(), data);
    executor.wait();
  }
  send_to_children(executor, tree, data);
}

/// Contiguous bytes, cut into segments. There is always at least one.
class Segments {
 public:
  Segments(const Stream& bytes, Count size) : bytes_(bytes), size_(size == 0 ? bytes.size() : size) {}

  Count count() const { return bytes_.size() == 0 ? 1 : (bytes_.size() - 1) / size_ + 1; }
  Stream operator[](Count index) const {
    return bytes_.part(index * size_, std::min(size_, bytes_.size() - index * size_));
  }

 private:
  Stream bytes_;
  Count size_;
};

/// Passes each segment on while the next arrives.
template <class Executor>
void pass_down(Executor& executor, const Tree& tree, const Segments& segments) {
  if (!tree.is_top()) executor.receive(tree.parent(), segments[0]);
  executor.wait();
  for (Count index = 0; index < segments.count(); ++index) {
    if (!tree.is_top() && index + 1 < segments.count()) executor.receive(tree.parent(), segments[index + 1]);
    send_to_children(executor, tree, segments[index]);
  }
}

/// Each half goes down one side of a binary tree, and then ranks at the same place on either side swap. A rank that
/// has no counterpart gets its second half from the root.
template <class Executor>
void bcast_split_binary(Executor& executor, const Team& team, const Stream& bytes, int root, Count segment) {
  const Tree tree(team, root, Shape::binary());
  const Count middle = bytes.size() - bytes.size() / 2;
  const Stream halves[] = {bytes.part(0, middle), bytes.part(middle, bytes.size() - middle)};
  const Segments segments[] = {{halves[0], segment}, {halves[1], segment}};
  const int left = team.size() / 2;
  const bool last_left_is_single = team.size() % 2 == 0;
  if (tree.is_top()) {
    for (Count index = 0; index < segments[0].count(); ++index) {
      for (int side = 0; side < tree.children(); ++side) {
        if (index < segments[side].count()) executor.send(tree.child(side), segments[side][index]);
      }
      executor.wait();
    }
    if (last_left_is_single) executor.send(team.ahead(left), halves[1]);
    return;
  }
  const int position = team.before(team.rank(), root);
  const int side = position <= left ? 0 : 1;
  pass_down(executor, tree, segments[side]);
  if (position == left && last_left_is_single) return executor.receive(team[root], halves[1]);
  const Partner counterpart = side == 0 ? team.ahead(left) : team.behind(left);
  executor.exchange(counterpart, halves[side], counterpart, halves[1 - side]);
}

/// Scatters the bytes down a binomial tree, and gathers them at all ranks.
template <class Executor>
void bcast_scatter_allgather(Executor& executor, const Team& team, const Stream& bytes, int root, bool uses_ring) {
  const Blocks parts = Blocks::split(raw_bytes(bytes.buffer.base, bytes.size()), team.size());
  const Tree tree(team, root, Shape::binomial());
  const int position = team.before(team.rank(), root);
  if (!tree.is_top()) executor.receive(tree.parent(), parts.run(position, tree.span()));
  executor.wait();
  for (int child = tree.children() - 1; child >= 0; --child)
    executor.send(tree.child(child), parts.run(position + tree.distance_to(child), tree.span_of(child)));
  executor.wait();
  const Spreading spreading(team, root);
  uses_ring ? spreading.round_ring(executor, parts) : spreading.by_doubling(executor, parts);
}

inline Shape bcast_shape(const Method& method) {
  switch (method.as<Bcast>()) {
    case Bcast::linear:
      return Shape::flat();
    case Bcast::chain:
      return Shape::chains(method.fanout);
    case Bcast::pipeline:
      return Shape::chains(1);
    case Bcast::binary:
      return Shape::binary();
    case Bcast::knomial:
      return Shape::knomial(method.fanout);
    default:
      return Shape::binomial();
  }
}

/// Ranks may use different datatypes, so the only places to cut that all of them know are in the packed bytes. Unlike
/// hosts could not convert such pieces.
template <class Executor>
[[gnu::noinline]] void bcast_in_pieces(Executor& executor, const Team& team, const Stream& data, int root,
                                       const Method& method) {
  const bool is_staged = !data.buffer.is_contiguous();
  const Stream bytes = is_staged ? scratch_packed(executor, *data.type, data.size()) : data;
  if (is_staged && team.rank() == root) executor.copy(data, bytes);
  const auto algorithm = method.as<Bcast>();
  if (is_plain_tree(algorithm)) {
    pass_down(executor, Tree(team, root, bcast_shape(method)), Segments(bytes, method.segment));
  } else if (algorithm == Bcast::split_binary) {
    bcast_split_binary(executor, team, bytes, root, method.segment);
  } else {
    bcast_scatter_allgather(executor, team, bytes, root, algorithm == Bcast::scatter_ring);
  }
  executor.wait();
  if (is_staged && team.rank() != root) executor.copy(bytes, data);
}

template <class Executor>
void bcast(Executor& executor, const Team& team, const Stream& data, int root, const Method& method) {
  const bool is_segmented = method.segment != 0 && method.segment < data.size() && has_like_hosts(team.comm());
  if (is_segmented || !is_plain_tree(method.as<Bcast>())) return bcast_in_pieces(executor, team, data, root, method);
  pass_down(executor, Tree(team, root, bcast_shape(method)), data);
}

}  // namespace halyard::mpi::coll::tuned
