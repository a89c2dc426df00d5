#include "mpi/api/coll.h"
#include "mpi/coll/locality.h"
#include "mpi/coll/run.h"
#include "mpi/coll/within.h"

namespace halyard::mpi {
namespace coll {
namespace {

template <class Executor>
void allreduce_between(Executor& executor, const Team& remote, const Operands& operands) {
  const Data total = reduce_to_leader(executor, remote.local(), operands.reduction, operands.input);
  if (remote.rank() == 0) executor.exchange(remote[0], total, remote[0], operands.output());
  bcast_within(executor, remote.local(), operands.output(), 0);
}

}  // namespace
}  // namespace coll

MPI_Request allreduce(const void* sendbuf, const Data& recvbuf, Op& op, Comm& comm, Form form) {
  const coll::Operands operands{Reduction(op, *recvbuf.type), coll::checked_input(sendbuf, recvbuf, !comm.is_inter()),
                                recvbuf.address};
  const coll::tuned::Choice choice(
      {coll::Collective::allreduce, comm.size(), coll::packed_size(recvbuf), op.is_commutative()}, comm);
  if (comm.is_inter()) {
    return coll::run(comm, form, [&](auto& executor, const coll::Team& remote) {
      coll::allreduce_between(executor, remote, operands);
    });
  }
  const coll::Ways ways(comm, form, choice.is_steered());
  if (ways.shared.can_reduce(operands.reduction, operands.input)) return coll::shared::allreduce(ways.shared, operands);
  if (ways.hosts != nullptr && can_reduce(*ways.hosts, operands.reduction))
    return coll::hierarchy::allreduce(*ways.hosts, comm, form, operands);
  return coll::run(comm, form, choice, [&](auto& executor, const coll::Team& team, const auto& method) {
    coll::tuned::allreduce(executor, team, operands, method);
  });
}

}  // namespace halyard::mpi
