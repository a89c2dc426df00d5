#include "mpi/api/coll.h"
#include "mpi/coll/locality.h"
#include "mpi/coll/run.h"
#include "mpi/coll/within.h"

namespace halyard::mpi {
namespace coll {
namespace {

[[gnu::always_inline]] inline std::optional<Data> checked_own(const UncheckedData& sendbuf, const Blocks& blocks,
                                                              const Comm& comm) {
  const auto own = own_data(sendbuf, !comm.is_inter());
  if (own && !comm.is_inter()) check_separate(*own, blocks[comm.rank()]);
  return own;
}

MPI_Request run_between(Comm& comm, Form form, const Data& own, const Blocks& blocks) {
  return run(comm, form, [&](auto& executor, const Team& remote) { allgather_between(executor, remote, own, blocks); });
}

}  // namespace
}  // namespace coll

MPI_Request allgather(const UncheckedData& sendbuf, const Data& recvbuf, Comm& comm, Form form) {
  const auto blocks = coll::Blocks::regular(recvbuf);
  const auto own = coll::checked_own(sendbuf, blocks, comm);
  const coll::tuned::Choice choice({coll::Collective::allgather, comm.size(), coll::packed_size(recvbuf) * comm.size()},
                                   comm);
  if (comm.is_inter()) return coll::run_between(comm, form, *own, blocks);
  const coll::Ways ways(comm, form, choice.is_steered());
  if (ways.shared) return coll::shared::allgather(ways.shared, own, blocks);
  if (ways.hosts != nullptr) return coll::hierarchy::allgather(*ways.hosts, comm, form, own, blocks);
  return coll::run(comm, form, choice, [&](auto& executor, const coll::Team& team, const auto& method) {
    coll::tuned::allgather(executor, team, own, blocks, method);
  });
}

MPI_Request allgatherv(const UncheckedData& sendbuf, void* recvbuf, Integers recvcounts, Integers displs,
                       MPI_Datatype recvtype, Comm& comm, Form form) {
  const auto blocks = coll::Blocks::checked(comm.peer_count(), recvbuf, recvcounts, displs, recvtype,
                                            {"recvbuf", "recvcounts", "displs", "recvtype"});
  const auto own = coll::checked_own(sendbuf, blocks, comm);
  Count total = 0;
  for (int rank = 0; rank < comm.peer_count(); ++rank) total += recvcounts[rank];
  const coll::tuned::Choice choice(
      {coll::Collective::allgatherv, comm.size(), total * blocks.type().size() / comm.peer_count()}, comm);
  if (comm.is_inter()) return coll::run_between(comm, form, *own, blocks);
  const coll::Ways ways(comm, form, choice.is_steered());
  if (ways.shared) return coll::shared::allgather(ways.shared, own, blocks);
  return coll::run(comm, form, choice, [&](auto& executor, const coll::Team& team, const auto& method) {
    coll::tuned::allgatherv(executor, team, own, blocks, method);
  });
}

}  // namespace halyard::mpi
