#include "mpi/api/coll.h"
#include "mpi/coll/reduce.h"
#include "mpi/coll/run.h"

namespace halyard::mpi {
namespace coll {
namespace {

struct Shares {
  Reduction reduction;
  Data input;
  Data output;
  /// Cuts a buffer like the input into the shares of this group's ranks.
  FunctionRef<Blocks(const Data& whole)> cut;
};

/// Each rank collects the contributions to its own share, from one other rank after another.
template <class Executor>
void reduce_scatter_pairwise(Executor& executor, const Team& team, const Shares& shares) {
  const Blocks inputs = shares.cut(shares.input);
  // In place, the output lies over input that is yet to be sent.
  const bool is_in_place = shares.input.address == shares.output.address;
  const Data own = inputs[team.rank()];
  const Operands operands{shares.reduction, own, is_in_place ? std::nullopt : std::optional(shares.output.address)};
  Accumulator partial(executor, operands);
  for (int distance = 1; distance < team.size(); ++distance) {
    partial.exchange(team.ahead(distance), inputs[team.after(team.rank(), distance)], team.behind(distance),
                     Operand::either);
  }
  is_in_place ? executor.copy(partial.value(), shares.output) : partial.settle();
}

/// `total` counts at rank 0 only.
template <class Executor>
void scatter_shares(Executor& executor, const Team& team, const Shares& shares, const Data& total) {
  if (team.rank() != 0) return executor.receive(team[0], shares.output);
  const Blocks blocks = shares.cut(total);
  send_to_all(executor, team, blocks);
  executor.copy(blocks[0], shares.output);
}

template <class Executor>
void reduce_scatter_within(Executor& executor, const Team& team, const Shares& shares) {
  switch (choose_reduce_scatter(team.size(), packed_size(shares.input), shares.reduction.is_commutative())) {
    case ReduceScatterAlgorithm::pairwise:
      return reduce_scatter_pairwise(executor, team, shares);
    case ReduceScatterAlgorithm::reduce_then_scatter:
      return scatter_shares(executor, team, shares, reduce_to_leader(executor, team, shares.reduction, shares.input));
  }
}

template <class Executor>
void reduce_scatter_between(Executor& executor, const Team& remote, const Shares& shares) {
  const Data ours = reduce_to_leader(executor, remote.local(), shares.reduction, shares.input);
  const Data theirs = remote.rank() == 0 ? scratch_like(executor, ours) : ours;
  if (remote.rank() == 0) executor.exchange(remote[0], ours, remote[0], theirs);
  scatter_shares(executor, remote.local(), shares, theirs);
}

MPI_Request run_reduce_scatter(const void* sendbuf, const Data& output, Count total,
                               FunctionRef<Blocks(const Data&)> cut, Op& op, Comm& comm, Form form) {
  const Data input = checked_input(sendbuf, {output.address, total, output.type}, !comm.is_inter());
  const Shares shares{Reduction(op, *output.type), input, output, cut};
  return run(comm, form, [&](auto& executor, const Team& team) {
    team.is_remote() ? reduce_scatter_between(executor, team, shares) : reduce_scatter_within(executor, team, shares);
  });
}

}  // namespace
}  // namespace coll

MPI_Request reduce_scatter_block(const void* sendbuf, const Data& recvbuf, Op& op, Comm& comm, Form form) {
  const auto cut = [&](const Data& whole) { return coll::Blocks::regular(coll::slice(whole, 0, recvbuf.count)); };
  return coll::run_reduce_scatter(sendbuf, recvbuf, recvbuf.count * comm.size(), cut, op, comm, form);
}

MPI_Request reduce_scatter(const void* sendbuf, void* recvbuf, Integers recvcounts, MPI_Datatype datatype, Op& op,
                           Comm& comm, Form form) {
  coll::check_counts(comm.size(), recvcounts, "recvcounts");
  const Data output =
      UncheckedData{recvbuf, recvcounts[comm.rank()], datatype, {"recvbuf", "recvcounts", "datatype"}}.checked();
  coll::Scratch scratch;
  auto* starts = reinterpret_cast<Count*>(scratch.take(comm.size() * sizeof(Count)));
  Count total = 0;
  for (int rank = 0; rank < comm.size(); ++rank) starts[rank] = std::exchange(total, total + recvcounts[rank]);
  const auto cut = [&](const Data& whole) {
    return coll::Blocks::varying(whole.address, recvcounts, Integers(starts), *whole.type);
  };
  return coll::run_reduce_scatter(sendbuf, output, total, cut, op, comm, form);
}

}  // namespace halyard::mpi
