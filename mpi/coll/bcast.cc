#include "mpi/api/coll.h"
#include "mpi/coll/locality.h"
#include "mpi/coll/run.h"
#include "mpi/coll/within.h"

namespace halyard::mpi {
namespace coll {
namespace {

template <class Executor>
void bcast_between(Executor& executor, const Team& remote, const Data& data, int root) {
  if (root == MPI_ROOT) return executor.send(remote[0], data);
  if (remote.rank() == 0) executor.receive(remote[root], data);
  executor.wait();
  bcast_within(executor, remote.local(), data, 0);
}

}  // namespace
}  // namespace coll

MPI_Request bcast(const UncheckedData& buffer, int root, Comm& comm, Form form) {
  if (root == MPI_PROC_NULL) return coll::stand_by(coll::Collective::bcast, comm, form);
  const Data data = buffer.checked();
  const coll::tuned::Choice choice({coll::Collective::bcast, comm.size(), coll::packed_size(data)}, comm);
  if (comm.is_inter()) {
    return coll::run(comm, form, [&](auto& executor, const coll::Team& remote) {
      coll::bcast_between(executor, remote, data, root);
    });
  }
  const coll::Ways ways(comm, form, choice.is_steered());
  if (ways.shared) return coll::shared::bcast(ways.shared, data, root);
  if (ways.hosts != nullptr) return coll::hierarchy::bcast(*ways.hosts, comm, form, data, root);
  return coll::run(comm, form, choice, [&](auto& executor, const coll::Team& team, const coll::tuned::Method& method) {
    if (method.segment == 0 && is_plain_tree(method.as<coll::tuned::Bcast>())) executor.allow_short_messages();
    coll::tuned::bcast(executor, team, data, root, method);
  });
}

}  // namespace halyard::mpi
