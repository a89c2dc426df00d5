#include "mpi/api/coll.h"
#include "mpi/coll/locality.h"
#include "mpi/coll/run.h"
#include "mpi/coll/within.h"

namespace halyard::mpi {
namespace coll {
namespace {

template <class Executor>
void reduce_between(Executor& executor, const Team& remote, const Operands& operands, int root) {
  if (root == MPI_ROOT) return executor.receive(remote[0], operands.output());
  const Data total = reduce_to_leader(executor, remote.local(), operands.reduction, operands.input);
  if (remote.rank() == 0) executor.send(remote[root], total);
}

[[gnu::always_inline]] inline Operands checked_operands(const void* sendbuf, const UncheckedData& recvbuf, Op& op,
                                                        int root, const Comm& comm) {
  if (is_root(comm, root)) {
    const Data output = recvbuf.checked();
    return {Reduction(op, *output.type), root == MPI_ROOT ? output : checked_input(sendbuf, output, true),
            output.address};
  }
  const Data input = as_sendbuf(sendbuf, recvbuf).checked();
  return {Reduction(op, *input.type), input, std::nullopt};
}

}  // namespace
}  // namespace coll

MPI_Request reduce(const void* sendbuf, const UncheckedData& recvbuf, Op& op, int root, Comm& comm, Form form) {
  if (root == MPI_PROC_NULL) return coll::stand_by(coll::Collective::reduce, comm, form);
  const coll::Operands operands = coll::checked_operands(sendbuf, recvbuf, op, root, comm);
  const coll::tuned::Choice choice({coll::Collective::reduce, comm.size(), coll::packed_size(operands.input)}, comm);
  if (comm.is_inter()) {
    return coll::run(comm, form, [&](auto& executor, const coll::Team& remote) {
      coll::reduce_between(executor, remote, operands, root);
    });
  }
  const coll::Ways ways(comm, form, choice.is_steered());
  if (ways.shared.can_reduce(operands.reduction, operands.input))
    return coll::shared::reduce(ways.shared, operands, root);
  if (ways.hosts != nullptr && can_reduce(*ways.hosts, operands.reduction))
    return coll::hierarchy::reduce(*ways.hosts, comm, form, operands, root);
  return coll::run(comm, form, choice, [&](auto& executor, const coll::Team& team, const auto& method) {
    coll::tuned::reduce(executor, team, operands, root, method);
  });
}

}  // namespace halyard::mpi
