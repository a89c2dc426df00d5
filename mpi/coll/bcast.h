#pragma once

#include "mpi/coll/binomial_tree.h"
#include "mpi/coll/direct.h"
#include "mpi/coll/ring.h"

namespace halyard::mpi::coll {

template <class Executor>
void bcast_binomial(Executor& executor, const Team& team, const Data& data, int root) {
  const BinomialTree tree(team, root);
  if (!tree.is_root()) {
    executor.receive(tree.parent(), data);
    executor.wait();
  }
  for (Count distance = tree.farthest_child(); distance != 0; distance /= 2) executor.send(team.ahead(distance), data);
  executor.wait();
}

/// Cuts the packed bytes and not the elements, since ranks may use different datatypes.
template <class Executor>
void bcast_scatter_ring(Executor& executor, const Team& team, const Data& data, int root) {
  const layout::Buffer buffer = data.buffer();
  const bool is_staged = !buffer.is_contiguous();
  const Data packed =
      is_staged ? scratch_bytes(executor, packed_size(data)) : raw_bytes(buffer.base, packed_size(data));
  const Blocks parts = Blocks::split(packed, team.size());
  if (team.rank() == root) {
    if (is_staged) executor.copy(data, packed);
    send_to_all(executor, team, parts);
  } else {
    executor.receive(team[root], parts[team.rank()]);
  }
  executor.wait();
  pass_round_ring(executor, team, parts, root);
  if (is_staged && team.rank() != root) executor.copy(packed, data);
}

template <class Executor>
void bcast_within(Executor& executor, const Team& team, const Data& data, int root) {
  switch (choose_bcast(team.size(), packed_size(data))) {
    case BcastAlgorithm::binomial:
      return bcast_binomial(executor, team, data, root);
    case BcastAlgorithm::scatter_ring:
      return bcast_scatter_ring(executor, team, data, root);
  }
}

}  // namespace halyard::mpi::coll
