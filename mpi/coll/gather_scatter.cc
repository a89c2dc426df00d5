// Gather and scatter, which are each other's mirror image.

#include "mpi/api/coll.h"
#include "mpi/coll/binomial_tree.h"
#include "mpi/coll/direct.h"
#include "mpi/coll/run.h"

namespace halyard::mpi {
namespace coll {
namespace {

/// The arguments that count at this rank.
struct Fan {
  int root;
  std::optional<Blocks> blocks;  ///< At the root only.
  std::optional<Data> own;       ///< Empty at a root that works in place, or whose group takes no part.

  /// `make_blocks` is called only at the root.
  Fan(Comm& comm, int root_rank, const UncheckedData& own_argument, const auto& make_blocks) : root(root_rank) {
    if (is_root(comm, root)) blocks = make_blocks();
    if (root != MPI_ROOT) own = own_data(own_argument, blocks.has_value());
  }

  Count block_bytes() const { return packed_size(blocks ? (*blocks)[0] : *own); }
};

template <class Executor>
void gather_linear(Executor& executor, const Team& team, const Fan& fan) {
  if (!fan.blocks) return executor.send(team[fan.root], *fan.own);
  receive_from_all(executor, team, *fan.blocks);
  if (fan.own) executor.copy(*fan.own, (*fan.blocks)[fan.root]);
}

template <class Executor>
void scatter_linear(Executor& executor, const Team& team, const Fan& fan) {
  if (!fan.blocks) return executor.receive(team[fan.root], *fan.own);
  send_to_all(executor, team, *fan.blocks);
  if (fan.own) executor.copy((*fan.blocks)[fan.root], *fan.own);
}

/// A subtree's blocks, packed in the order of its ranks.
class Subtree {
 public:
  template <class Executor>
  Subtree(Executor& executor, const BinomialTree& tree, Count block_bytes)
      : tree_(tree), block_bytes_(block_bytes), all_(scratch_bytes(executor, tree.span() * block_bytes)) {}

  const Data& all() const { return all_; }
  Data own() const { return slice(all_, 0, block_bytes_); }
  Data of_child(Count distance) const {
    return slice(all_, distance * block_bytes_, tree_.span_at(distance) * block_bytes_);
  }

 private:
  const BinomialTree& tree_;
  Count block_bytes_;
  Data all_;
};

template <class Executor>
void gather_binomial(Executor& executor, const Team& team, const Fan& fan) {
  const BinomialTree tree(team, fan.root);
  const Subtree subtree(executor, tree, fan.block_bytes());
  for (Count distance = 1; distance < tree.span(); distance *= 2) {
    executor.receive(team.ahead(distance), subtree.of_child(distance));
  }
  if (fan.own) executor.copy(*fan.own, tree.is_root() ? (*fan.blocks)[fan.root] : subtree.own());
  executor.wait();
  if (!tree.is_root()) return executor.send(tree.parent(), subtree.all());
  copy_packed<Packing::unpack>(executor, team, *fan.blocks, fan.root, subtree.all(), 1);
}

template <class Executor>
void scatter_binomial(Executor& executor, const Team& team, const Fan& fan) {
  const BinomialTree tree(team, fan.root);
  const Subtree subtree(executor, tree, fan.block_bytes());
  if (tree.is_root()) {
    copy_packed<Packing::pack>(executor, team, *fan.blocks, fan.root, subtree.all(), 1);
  } else {
    executor.receive(tree.parent(), subtree.all());
    executor.wait();
  }
  for (Count distance = tree.farthest_child(); distance != 0; distance /= 2) {
    executor.send(team.ahead(distance), subtree.of_child(distance));
  }
  if (fan.own) executor.copy(tree.is_root() ? (*fan.blocks)[fan.root] : subtree.own(), *fan.own);
}

FanAlgorithm choose_regular(const Comm& comm, const Fan& fan) {
  return comm.is_inter() ? FanAlgorithm::linear : choose_fan(comm.size(), fan.block_bytes());
}

MPI_Request run_gather(Comm& comm, Form form, const Fan& fan, FanAlgorithm algorithm) {
  return run(comm, form, [&](auto& executor, const Team& team) {
    if (algorithm == FanAlgorithm::linear) executor.allow_short_messages();
    algorithm == FanAlgorithm::linear ? gather_linear(executor, team, fan) : gather_binomial(executor, team, fan);
  });
}

MPI_Request run_scatter(Comm& comm, Form form, const Fan& fan, FanAlgorithm algorithm) {
  return run(comm, form, [&](auto& executor, const Team& team) {
    if (algorithm == FanAlgorithm::linear) executor.allow_short_messages();
    algorithm == FanAlgorithm::linear ? scatter_linear(executor, team, fan) : scatter_binomial(executor, team, fan);
  });
}

}  // namespace
}  // namespace coll

MPI_Request gather(const UncheckedData& sendbuf, const UncheckedData& recvbuf, int root, Comm& comm, Form form) {
  if (root == MPI_PROC_NULL) return coll::stand_by(comm, form);
  const coll::Fan fan(comm, root, sendbuf, [&] { return coll::Blocks::regular(recvbuf.checked()); });
  return coll::run_gather(comm, form, fan, coll::choose_regular(comm, fan));
}

MPI_Request scatter(const UncheckedData& sendbuf, const UncheckedData& recvbuf, int root, Comm& comm, Form form) {
  if (root == MPI_PROC_NULL) return coll::stand_by(comm, form);
  const coll::Fan fan(comm, root, recvbuf, [&] { return coll::Blocks::regular(sendbuf.checked()); });
  return coll::run_scatter(comm, form, fan, coll::choose_regular(comm, fan));
}

// Only the root knows the sizes of varying blocks, so there is no tree for them.

MPI_Request gatherv(const UncheckedData& sendbuf, void* recvbuf, Integers recvcounts, Integers displs,
                    MPI_Datatype recvtype, int root, Comm& comm, Form form) {
  if (root == MPI_PROC_NULL) return coll::stand_by(comm, form);
  const coll::Fan fan(comm, root, sendbuf, [&] {
    return coll::Blocks::checked(comm.peer_count(), recvbuf, recvcounts, displs, recvtype,
                                 {"recvbuf", "recvcounts", "displs", "recvtype"});
  });
  return coll::run_gather(comm, form, fan, coll::FanAlgorithm::linear);
}

MPI_Request scatterv(const void* sendbuf, Integers sendcounts, Integers displs, MPI_Datatype sendtype,
                     const UncheckedData& recvbuf, int root, Comm& comm, Form form) {
  if (root == MPI_PROC_NULL) return coll::stand_by(comm, form);
  const coll::Fan fan(comm, root, recvbuf, [&] {
    return coll::Blocks::checked(comm.peer_count(), sendbuf, sendcounts, displs, sendtype,
                                 {"sendbuf", "sendcounts", "displs", "sendtype"});
  });
  return coll::run_scatter(comm, form, fan, coll::FanAlgorithm::linear);
}

}  // namespace halyard::mpi
