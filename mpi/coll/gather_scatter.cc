#include "mpi/api/coll.h"
#include "mpi/coll/locality.h"
#include "mpi/coll/run.h"
#include "mpi/coll/within.h"

namespace halyard::mpi {
namespace coll {
namespace {

/// `make_blocks` is called only at the root.
[[gnu::always_inline]] inline Fan checked_fan(Comm& comm, int root, const UncheckedData& own, const auto& make_blocks) {
  // Braces would have the compiler clear all of it, which shows in a short call.
  Fan fan;
  fan.root = root;
  if (is_root(comm, root)) fan.blocks.emplace(make_blocks());
  if (root != MPI_ROOT) fan.own = own_data(own, fan.blocks.has_value());
  if (fan.blocks && fan.own) check_separate(*fan.own, (*fan.blocks)[root]);
  return fan;
}

MPI_Request run_gather(Comm& comm, Form form, const Fan& fan, const tuned::Method& method = {tuned::Gather::linear}) {
  return run(
      comm, form, [&](auto& executor, const Team& team) { tuned::gather(executor, team, fan, method); },
      method.algorithm);
}

MPI_Request run_scatter(Comm& comm, Form form, const Fan& fan,
                        const tuned::Method& method = {tuned::Scatter::linear_nb}) {
  return run(
      comm, form, [&](auto& executor, const Team& team) { tuned::scatter(executor, team, fan, method); },
      method.algorithm);
}

}  // namespace
}  // namespace coll

MPI_Request gather(const UncheckedData& sendbuf, const UncheckedData& recvbuf, int root, Comm& comm, Form form) {
  if (root == MPI_PROC_NULL) return coll::stand_by(coll::Collective::gather, comm, form);
  const coll::Fan fan =
      coll::checked_fan(comm, root, sendbuf, [&] { return coll::Blocks::regular(recvbuf.checked()); });
  const coll::tuned::Choice choice(
      {coll::Collective::gather, comm.size(), coll::packed_size(fan.block()) * comm.size()}, comm);
  if (comm.is_inter()) return coll::run_gather(comm, form, fan);
  const coll::Ways ways(comm, form, choice.is_steered());
  if (ways.shared) return coll::shared::gather(ways.shared, fan);
  return coll::run_gather(comm, form, fan, choice.take());
}

MPI_Request scatter(const UncheckedData& sendbuf, const UncheckedData& recvbuf, int root, Comm& comm, Form form) {
  if (root == MPI_PROC_NULL) return coll::stand_by(coll::Collective::scatter, comm, form);
  const coll::Fan fan =
      coll::checked_fan(comm, root, recvbuf, [&] { return coll::Blocks::regular(sendbuf.checked()); });
  const coll::tuned::Choice choice(
      {coll::Collective::scatter, comm.size(), coll::packed_size(fan.block()) * comm.size()}, comm);
  if (comm.is_inter()) return coll::run_scatter(comm, form, fan);
  const coll::Ways ways(comm, form, choice.is_steered());
  if (ways.shared) return coll::shared::scatter(ways.shared, fan, false);
  return coll::run_scatter(comm, form, fan, choice.take());
}

// Only the root knows the sizes of varying blocks, so there is no tree for them.

MPI_Request gatherv(const UncheckedData& sendbuf, void* recvbuf, Integers recvcounts, Integers displs,
                    MPI_Datatype recvtype, int root, Comm& comm, Form form) {
  if (root == MPI_PROC_NULL) return coll::stand_by(coll::Collective::gatherv, comm, form);
  const coll::Fan fan = coll::checked_fan(comm, root, sendbuf, [&] {
    return coll::Blocks::checked(comm.peer_count(), recvbuf, recvcounts, displs, recvtype,
                                 {"recvbuf", "recvcounts", "displs", "recvtype"});
  });
  const coll::Ways ways(comm, form);
  if (ways.shared) return coll::shared::gather(ways.shared, fan);
  return coll::run_gather(comm, form, fan);
}

MPI_Request scatterv(const void* sendbuf, Integers sendcounts, Integers displs, MPI_Datatype sendtype,
                     const UncheckedData& recvbuf, int root, Comm& comm, Form form) {
  if (root == MPI_PROC_NULL) return coll::stand_by(coll::Collective::scatterv, comm, form);
  const coll::Fan fan = coll::checked_fan(comm, root, recvbuf, [&] {
    return coll::Blocks::checked(comm.peer_count(), sendbuf, sendcounts, displs, sendtype,
                                 {"sendbuf", "sendcounts", "displs", "sendtype"});
  });
  const coll::Ways ways(comm, form);
  if (ways.shared) return coll::shared::scatter(ways.shared, fan, true);
  return coll::run_scatter(comm, form, fan);
}

}  // namespace halyard::mpi
