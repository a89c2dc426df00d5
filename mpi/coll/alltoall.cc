#include "mpi/api/coll.h"
#include "mpi/api/mpi_error.h"
#include "mpi/coll/locality.h"
#include "mpi/coll/run.h"
#include "mpi/coll/within.h"

namespace halyard::mpi {
namespace coll {
namespace {

bool is_in_place(const void* sendbuf, const Comm& comm) { return sendbuf == MPI_IN_PLACE && !comm.is_inter(); }

/// Other blocks would be overwritten before they were sent, so no parameter allows this.
[[gnu::always_inline]] inline Data checked_sent(const UncheckedData& sendbuf, const Data& recvbuf) {
  const Data sent = sendbuf.checked();
  check_separate(sent, recvbuf, Aliasing::overwrites_unsent_data);
  return sent;
}

/// Between groups, only the linear algorithm serves.
MPI_Request run_alltoall(Comm& comm, Form form, const Exchange& exchange,
                         const tuned::Method& method = {tuned::Alltoall::linear}) {
  return run(
      comm, form, [&](auto& executor, const Team& team) { tuned::alltoall(executor, team, exchange, method); },
      method.algorithm);
}

Exchange varying_exchange(const Blocks& sent, const Blocks& received, bool is_in_place, const Comm& comm) {
  if (!is_in_place && !comm.is_inter())
    check_separate(sent[comm.rank()], received[comm.rank()], Aliasing::overwrites_unsent_data);
  return {sent, received, is_in_place};
}

}  // namespace
}  // namespace coll

MPI_Request alltoall(const UncheckedData& sendbuf, const Data& recvbuf, Comm& comm, Form form) {
  const bool is_in_place = coll::is_in_place(sendbuf.address, comm);
  const auto sent = coll::Blocks::regular(is_in_place ? recvbuf : coll::checked_sent(sendbuf, recvbuf));
  const auto received = coll::Blocks::regular(recvbuf);
  const coll::Exchange exchange{sent, received, is_in_place};
  const coll::tuned::Choice choice(
      {coll::Collective::alltoall, comm.size(), coll::packed_size(recvbuf) * comm.size(), true, is_in_place}, comm);
  if (comm.is_inter()) return coll::run_alltoall(comm, form, exchange);
  const coll::Ways ways(comm, form, choice.is_steered());
  if (ways.shared && !is_in_place) return coll::shared::alltoall(ways.shared, exchange);
  if (ways.hosts != nullptr && suits_alltoall(*ways.hosts, coll::packed_size(recvbuf)))
    return coll::hierarchy::alltoall(*ways.hosts, comm, form, exchange);
  return coll::run_alltoall(comm, form, exchange, choice.take());
}

MPI_Request alltoallv(const void* sendbuf, Integers sendcounts, Integers sdispls, MPI_Datatype sendtype, void* recvbuf,
                      Integers recvcounts, Integers rdispls, MPI_Datatype recvtype, Comm& comm, Form form) {
  const auto received = coll::Blocks::checked(comm.peer_count(), recvbuf, recvcounts, rdispls, recvtype,
                                              {"recvbuf", "recvcounts", "rdispls", "recvtype"});
  const bool is_in_place = coll::is_in_place(sendbuf, comm);
  const auto sent = is_in_place ? received
                                : coll::Blocks::checked(comm.peer_count(), sendbuf, sendcounts, sdispls, sendtype,
                                                        {"sendbuf", "sendcounts", "sdispls", "sendtype"});
  const coll::Exchange exchange = coll::varying_exchange(sent, received, is_in_place, comm);
  const coll::tuned::Choice choice({coll::Collective::alltoallv, comm.size(), 0, true, is_in_place}, comm);
  if (comm.is_inter()) return coll::run_alltoall(comm, form, exchange);
  const coll::Ways ways(comm, form, choice.is_steered());
  if (ways.shared && !is_in_place) return coll::shared::alltoall(ways.shared, exchange);
  return coll::run_alltoall(comm, form, exchange, choice.take());
}

MPI_Request alltoallw(const void* sendbuf, Integers sendcounts, Integers sdispls, const MPI_Datatype* sendtypes,
                      void* recvbuf, Integers recvcounts, Integers rdispls, const MPI_Datatype* recvtypes, Comm& comm,
                      Form form) {
  const auto received = coll::Blocks::checked(comm.peer_count(), recvbuf, recvcounts, rdispls, recvtypes,
                                              {"recvbuf", "recvcounts", "rdispls", "recvtypes"});
  const bool is_in_place = coll::is_in_place(sendbuf, comm);
  const auto sent = is_in_place ? received
                                : coll::Blocks::checked(comm.peer_count(), sendbuf, sendcounts, sdispls, sendtypes,
                                                        {"sendbuf", "sendcounts", "sdispls", "sendtypes"});
  const coll::Exchange exchange = coll::varying_exchange(sent, received, is_in_place, comm);
  const coll::Ways ways(comm, form);
  if (ways.shared && !is_in_place) return coll::shared::alltoall(ways.shared, exchange);
  return coll::run_alltoall(comm, form, exchange,
                            {is_in_place ? coll::tuned::Alltoall::pairwise : coll::tuned::Alltoall::linear});
}

}  // namespace halyard::mpi
