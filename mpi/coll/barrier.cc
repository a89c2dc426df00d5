#include "mpi/api/coll.h"
#include "mpi/coll/bcast.h"
#include "mpi/coll/run.h"

namespace halyard::mpi {
namespace coll {
namespace {

template <class Executor>
void barrier_dissemination(Executor& executor, const Team& team) {
  const Data nothing = no_data();
  for (Count distance = 1; distance < team.size(); distance *= 2) {
    executor.exchange(team.ahead(distance), nothing, team.behind(distance), nothing);
  }
}

template <class Executor>
void barrier_between(Executor& executor, const Team& remote) {
  barrier_dissemination(executor, remote.local());
  if (remote.rank() == 0) executor.exchange(remote[0], no_data(), remote[0], no_data());
  bcast_binomial(executor, remote.local(), no_data(), 0);
}

}  // namespace
}  // namespace coll

MPI_Request barrier(Comm& comm, Form form) {
  return coll::run(comm, form, [](auto& executor, const coll::Team& team) {
    if (team.is_remote()) return coll::barrier_between(executor, team);
    coll::barrier_dissemination(executor, team);
  });
}

}  // namespace halyard::mpi
