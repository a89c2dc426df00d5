#include "mpi/coll/allgather.h"

#include "mpi/api/coll.h"
#include "mpi/coll/run.h"

namespace halyard::mpi {
namespace {

MPI_Request run_allgather(const UncheckedData& sendbuf, const coll::Blocks& blocks, Comm& comm, Form form) {
  const auto own = coll::own_data(sendbuf, !comm.is_inter());
  return coll::run(comm, form,
                   [&](auto& executor, const coll::Team& team) { coll::allgather(executor, team, own, blocks); });
}

}  // namespace

MPI_Request allgather(const UncheckedData& sendbuf, const Data& recvbuf, Comm& comm, Form form) {
  return run_allgather(sendbuf, coll::Blocks::regular(recvbuf), comm, form);
}

MPI_Request allgatherv(const UncheckedData& sendbuf, void* recvbuf, Integers recvcounts, Integers displs,
                       MPI_Datatype recvtype, Comm& comm, Form form) {
  const auto blocks = coll::Blocks::checked(comm.peer_count(), recvbuf, recvcounts, displs, recvtype,
                                            {"recvbuf", "recvcounts", "displs", "recvtype"});
  return run_allgather(sendbuf, blocks, comm, form);
}

}  // namespace halyard::mpi
