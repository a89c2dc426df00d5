#include "mpi/api/coll.h"
#include "mpi/coll/locality.h"
#include "mpi/coll/run.h"
#include "mpi/coll/within.h"

namespace halyard::mpi {
namespace coll {
namespace {

template <class Executor>
void barrier_between(Executor& executor, const Team& remote) {
  barrier_within(executor, remote.local());
  if (remote.rank() == 0) executor.exchange(remote[0], no_data(), remote[0], no_data());
  bcast_within(executor, remote.local(), no_data(), 0);
}

}  // namespace
}  // namespace coll

MPI_Request barrier(Comm& comm, Form form) {
  const coll::tuned::Choice choice({coll::Collective::barrier, comm.size()}, comm);
  if (comm.is_inter()) {
    return coll::run(comm, form,
                     [&](auto& executor, const coll::Team& remote) { coll::barrier_between(executor, remote); });
  }
  const coll::Ways ways(comm, form, choice.is_steered());
  if (ways.shared) return coll::shared::barrier(ways.shared);
  if (ways.hosts != nullptr) return coll::hierarchy::barrier(*ways.hosts, comm, form);
  return coll::run(comm, form, choice, [&](auto& executor, const coll::Team& team, const auto& method) {
    coll::tuned::barrier(executor, team, method);
  });
}

}  // namespace halyard::mpi
