#include "mpi/coll/bcast.h"

#include "mpi/api/coll.h"
#include "mpi/coll/run.h"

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
  if (root == MPI_PROC_NULL) return coll::stand_by(comm, form);
  const Data data = buffer.checked();
  return coll::run(comm, form, [&](auto& executor, const coll::Team& team) {
    if (team.is_remote()) return coll::bcast_between(executor, team, data, root);
    if (coll::choose_bcast(team.size(), coll::packed_size(data)) == coll::BcastAlgorithm::binomial)
      executor.allow_short_messages();
    coll::bcast_within(executor, team, data, root);
  });
}

}  // namespace halyard::mpi
