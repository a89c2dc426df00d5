#include "mpi/api/coll.h"
#include "mpi/coll/accumulator.h"
#include "mpi/coll/run.h"

namespace halyard::mpi {
namespace coll {
namespace {

/// Among the ranks from `first` on. After each round a rank's value covers twice as many of those before it.
template <class Executor>
void scan_doubling(Executor& executor, const Team& team, const Operands& operands, int first) {
  Accumulator partial(executor, operands);
  for (Count distance = 1; distance < team.size() - first; distance *= 2) {
    if (team.rank() + distance < team.size()) executor.send(team.ahead(distance), partial.value());
    if (team.rank() - distance >= first) partial.receive(team.behind(distance), Operand::left);
  }
  partial.settle();
}

/// Moves every input up by one rank, and scans those.
template <class Executor>
void exscan_shifted(Executor& executor, const Team& team, const Operands& operands) {
  const bool is_last = team.rank() == team.size() - 1;
  if (team.rank() == 0) {
    if (!is_last) executor.send(team.ahead(1), operands.input);
    return;
  }
  const Data output = operands.output();
  const Data shifted = operands.input.address == output.address && !is_last ? scratch_like(executor, output) : output;
  executor.receive(team.behind(1), shifted);
  if (!is_last) executor.send(team.ahead(1), operands.input);
  executor.wait();
  scan_doubling(executor, team, {operands.reduction, shifted, output.address}, 1);
}

}  // namespace
}  // namespace coll

MPI_Request scan(const void* sendbuf, const Data& recvbuf, Op& op, Comm& comm, Form form) {
  require_intra(comm);
  const coll::Operands operands{Reduction(op, *recvbuf.type), coll::checked_input(sendbuf, recvbuf, true),
                                recvbuf.address};
  return coll::run(comm, form,
                   [&](auto& executor, const coll::Team& team) { coll::scan_doubling(executor, team, operands, 0); });
}

MPI_Request exscan(const void* sendbuf, const UncheckedData& recvbuf, Op& op, Comm& comm, Form form) {
  require_intra(comm);
  // Rank 0 gets no result, so its recvbuf counts only as an input in place.
  const bool has_recvbuf = comm.rank() != 0 || sendbuf == MPI_IN_PLACE;
  const Data data = (has_recvbuf ? recvbuf : coll::as_sendbuf(sendbuf, recvbuf)).checked();
  const coll::Operands operands{Reduction(op, *data.type), coll::checked_input(sendbuf, data, true), data.address};
  return coll::run(comm, form,
                   [&](auto& executor, const coll::Team& team) { coll::exscan_shifted(executor, team, operands); });
}

}  // namespace halyard::mpi
