#include "mpi/api/coll.h"
#include "mpi/coll/locality.h"
#include "mpi/coll/run.h"
#include "mpi/coll/within.h"

namespace halyard::mpi {
namespace coll {
namespace {

[[gnu::always_inline]] inline Shares checked_shares(const void* sendbuf, const Data& output, const Count* starts,
                                                    Op& op, const Comm& comm) {
  const Count total = starts != nullptr ? starts[comm.size()] : output.count * comm.size();
  // A rank with no share may pass anything as recvbuf, even its sendbuf.
  void* const recvbuf =
      output.count == 0 && sendbuf == output.address && sendbuf != MPI_IN_PLACE ? nullptr : output.address;
  const Data input = checked_input(sendbuf, {recvbuf, total, output.type}, !comm.is_inter());
  return {Reduction(op, *output.type), input, output, starts};
}

MPI_Request run_between(Comm& comm, Form form, const Shares& shares) {
  return run(comm, form, [&](auto& executor, const Team& remote) {
    const Data ours = reduce_to_leader(executor, remote.local(), shares.reduction, shares.input);
    const Data theirs = remote.rank() == 0 ? scratch_like(executor, ours) : ours;
    if (remote.rank() == 0) executor.exchange(remote[0], ours, remote[0], theirs);
    scatter_shares(executor, remote.local(), shares, theirs);
  });
}

}  // namespace
}  // namespace coll

MPI_Request reduce_scatter_block(const void* sendbuf, const Data& recvbuf, Op& op, Comm& comm, Form form) {
  const coll::Shares shares = coll::checked_shares(sendbuf, recvbuf, nullptr, op, comm);
  const coll::tuned::Choice choice(
      {coll::Collective::reduce_scatter_block, comm.size(), coll::packed_size(shares.input), op.is_commutative()},
      comm);
  if (comm.is_inter()) return coll::run_between(comm, form, shares);
  const coll::Ways ways(comm, form, choice.is_steered());
  if (ways.shared.can_reduce(shares.reduction, shares.input)) return coll::shared::reduce_scatter(ways.shared, shares);
  return coll::run(comm, form, choice, [&](auto& executor, const coll::Team& team, const auto& method) {
    coll::tuned::reduce_scatter_block(executor, team, shares, method);
  });
}

MPI_Request reduce_scatter(const void* sendbuf, void* recvbuf, Integers recvcounts, MPI_Datatype datatype, Op& op,
                           Comm& comm, Form form) {
  coll::check_counts(comm.size(), recvcounts, "recvcounts");
  const Data output =
      UncheckedData{recvbuf, recvcounts[comm.rank()], datatype, {"recvbuf", "recvcounts", "datatype"}}.checked();
  coll::Scratch scratch;
  auto* starts = reinterpret_cast<Count*>(scratch.take((comm.size() + 1) * sizeof(Count)));
  starts[0] = 0;
  for (int rank = 0; rank < comm.size(); ++rank) starts[rank + 1] = starts[rank] + recvcounts[rank];
  const coll::Shares shares = coll::checked_shares(sendbuf, output, starts, op, comm);
  const coll::tuned::Choice choice(
      {coll::Collective::reduce_scatter, comm.size(), coll::packed_size(shares.input), op.is_commutative()}, comm);
  if (comm.is_inter()) return coll::run_between(comm, form, shares);
  const coll::Ways ways(comm, form, choice.is_steered());
  if (ways.shared.can_reduce(shares.reduction, shares.input)) return coll::shared::reduce_scatter(ways.shared, shares);
  return coll::run(comm, form, choice, [&](auto& executor, const coll::Team& team, const auto& method) {
    coll::tuned::reduce_scatter(executor, team, shares, method);
  });
}

}  // namespace halyard::mpi
