// The neighbourhood collectives. All five are one exchange, of differently described blocks.

#include "mpi/api/neighbour.h"

#include "mpi/coll/blocks.h"
#include "mpi/coll/run.h"
#include "mpi/topo/topology.h"

namespace halyard::mpi {
namespace coll {
namespace {

using Edges = std::span<const Neighbourhood::Edge>;

/// As many of the first edges as an executor can have under way.
Edges first_window(Edges edges) {
  std::array<int, 2> transfers{};
  std::size_t size = 0;
  while (size < edges.size() && transfers[edges[size].is_outgoing ? 1 : 0]++ < max_transfers) ++size;
  return edges.first(size);
}

template <class Executor>
void exchange_with_neighbours(Executor& executor, const Team& team, const Neighbourhood& neighbourhood,
                              const Blocks& sent, const Blocks& received) {
  executor.allow_short_messages();
  for (Edges rest = neighbourhood.edges; !rest.empty();) {
    const Edges window = first_window(rest);
    // As in an executor's `exchange`, the messages travel while the receives are posted.
    for (const auto& edge : window) {
      if (edge.is_outgoing) executor.send(team[edge.rank], sent[edge.block]);
    }
    for (const auto& edge : window) {
      if (!edge.is_outgoing) executor.receive(team[edge.rank], received[edge.block]);
    }
    rest = rest.subspan(window.size());
    if (!rest.empty()) executor.wait();
  }
  for (const auto& loop : neighbourhood.loops) executor.copy(sent[loop.sent_block], received[loop.received_block]);
}

/// Checks the application's arguments for so many blocks.
using Describe = FunctionRef<Blocks(int blocks)>;

MPI_Request run_exchange(Describe describe_sent, Describe describe_received, Comm& comm, Form form) {
  const Neighbourhood& neighbourhood = Topology::neighbourhood(comm);
  // Programs pass null arrays for a side with no neighbours.
  const auto blocks_of = [](Neighbourhood::Side side, Describe describe) {
    return side.is_used ? describe(side.blocks) : Blocks::repeated(no_data());
  };
  const Blocks sent = blocks_of(neighbourhood.outgoing, describe_sent);
  const Blocks received = blocks_of(neighbourhood.incoming, describe_received);
  return run(comm, form, [&](auto& executor, const Team& team) {
    exchange_with_neighbours(executor, team, neighbourhood, sent, received);
  });
}

auto repeated(const UncheckedData& block) {
  return [&](int /*blocks*/) { return Blocks::repeated(block.checked()); };
}

auto regular(const UncheckedData& first) {
  return [&](int /*blocks*/) { return Blocks::regular(first.checked()); };
}

/// `types` is one datatype, or an array of them.
auto varying(const void* address, Integers counts, Integers displacements, auto types, BlockNames names) {
  return [=](int blocks) { return Blocks::checked(blocks, address, counts, displacements, types, names); };
}

}  // namespace
}  // namespace coll

MPI_Request neighbor_allgather(const UncheckedData& sendbuf, const UncheckedData& recvbuf, Comm& comm, Form form) {
  return coll::run_exchange(coll::repeated(sendbuf), coll::regular(recvbuf), comm, form);
}

MPI_Request neighbor_allgatherv(const UncheckedData& sendbuf, void* recvbuf, Integers recvcounts, Integers displs,
                                MPI_Datatype recvtype, Comm& comm, Form form) {
  return coll::run_exchange(
      coll::repeated(sendbuf),
      coll::varying(recvbuf, recvcounts, displs, recvtype, {"recvbuf", "recvcounts", "displs", "recvtype"}), comm,
      form);
}

MPI_Request neighbor_alltoall(const UncheckedData& sendbuf, const UncheckedData& recvbuf, Comm& comm, Form form) {
  return coll::run_exchange(coll::regular(sendbuf), coll::regular(recvbuf), comm, form);
}

MPI_Request neighbor_alltoallv(const void* sendbuf, Integers sendcounts, Integers sdispls, MPI_Datatype sendtype,
                               void* recvbuf, Integers recvcounts, Integers rdispls, MPI_Datatype recvtype, Comm& comm,
                               Form form) {
  return coll::run_exchange(
      coll::varying(sendbuf, sendcounts, sdispls, sendtype, {"sendbuf", "sendcounts", "sdispls", "sendtype"}),
      coll::varying(recvbuf, recvcounts, rdispls, recvtype, {"recvbuf", "recvcounts", "rdispls", "recvtype"}), comm,
      form);
}

MPI_Request neighbor_alltoallw(const void* sendbuf, Integers sendcounts, const MPI_Aint* sdispls,
                               const MPI_Datatype* sendtypes, void* recvbuf, Integers recvcounts,
                               const MPI_Aint* rdispls, const MPI_Datatype* recvtypes, Comm& comm, Form form) {
  return coll::run_exchange(coll::varying(sendbuf, sendcounts, Integers(sdispls), sendtypes,
                                          {"sendbuf", "sendcounts", "sdispls", "sendtypes"}),
                            coll::varying(recvbuf, recvcounts, Integers(rdispls), recvtypes,
                                          {"recvbuf", "recvcounts", "rdispls", "recvtypes"}),
                            comm, form);
}

}  // namespace halyard::mpi
