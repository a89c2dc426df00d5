#include "mpi/api/coll.h"
#include "mpi/coll/locality.h"
#include "mpi/coll/run.h"
#include "mpi/coll/within.h"

namespace halyard::mpi {

// Rules for these two are matched against the datatype's size times the ranks, whatever the count, as in Open MPI.

MPI_Request scan(const void* sendbuf, const Data& recvbuf, Op& op, Comm& comm, Form form) {
  require_intra(comm);
  const coll::Operands operands{Reduction(op, *recvbuf.type), coll::checked_input(sendbuf, recvbuf, true),
                                recvbuf.address};
  const coll::tuned::Choice choice({coll::Collective::scan, comm.size(), recvbuf.type->size() * comm.size()}, comm);
  const coll::Ways ways(comm, form, choice.is_steered());
  if (ways.shared.can_reduce(operands.reduction, operands.input))
    return coll::shared::scan(ways.shared, operands, true);
  return coll::run(comm, form, choice, [&](auto& executor, const coll::Team& team, const auto& method) {
    coll::tuned::scan(executor, team, operands, method);
  });
}

MPI_Request exscan(const void* sendbuf, const UncheckedData& recvbuf, Op& op, Comm& comm, Form form) {
  require_intra(comm);
  // Rank 0 gets no result, so its recvbuf counts only as an input in place.
  const bool has_recvbuf = comm.rank() != 0 || sendbuf == MPI_IN_PLACE || sendbuf == recvbuf.address;
  const Data data = (has_recvbuf ? recvbuf : coll::as_sendbuf(sendbuf, recvbuf)).checked();
  const coll::Operands operands{Reduction(op, *data.type),
                                has_recvbuf ? coll::checked_input(sendbuf, data, true) : data, data.address};
  const coll::tuned::Choice choice({coll::Collective::exscan, comm.size(), data.type->size() * comm.size()}, comm);
  const coll::Ways ways(comm, form, choice.is_steered());
  if (ways.shared.can_reduce(operands.reduction, operands.input))
    return coll::shared::scan(ways.shared, operands, false);
  return coll::run(comm, form, choice, [&](auto& executor, const coll::Team& team, const auto& method) {
    coll::tuned::exscan(executor, team, operands, method);
  });
}

}  // namespace halyard::mpi
