#include "mpi/api/coll.h"
#include "mpi/api/mpi_error.h"
#include "mpi/coll/direct.h"
#include "mpi/coll/run.h"

namespace halyard::mpi {
namespace coll {
namespace {

bool skips_empty(const Team& team, const Blocks& blocks) {
  return !blocks.is_regular() && skips_empty_blocks(std::max(team.size(), team.comm().size()));
}

template <class Executor>
void alltoall_direct(Executor& executor, const Team& team, const Blocks& sent, const Blocks& received) {
  exchange_with_all(executor, team, sent, received, skips_empty(team, received));
  if (!team.is_remote()) executor.copy(sent[team.rank()], received[team.rank()]);
}

/// Pairs swap their blocks, so the extra memory is that of one block. In round r, rank a meets rank r - a.
template <class Executor>
void alltoall_swap(Executor& executor, const Team& team, const Blocks& blocks) {
  Count largest = 0;
  for (int rank = 0; rank < team.size(); ++rank) largest = std::max(largest, packed_size(blocks[rank]));
  const Data spare = scratch_bytes(executor, largest);
  for (int round = 0; round < team.size(); ++round) {
    const int other = team.before(round, team.rank());
    const Data block = blocks[other];
    const Data outgoing = slice(spare, 0, packed_size(block));
    if (other == team.rank() || (outgoing.count == 0 && skips_empty(team, blocks))) continue;
    executor.copy(block, outgoing);
    executor.exchange(team[other], outgoing, team[other], block);
  }
}

/// Slot i holds a block that travels i ranks in all: in each round, those with one bit of i set move on by that much.
/// All blocks are read before any is written, so this works in place too.
template <class Executor>
void alltoall_bruck(Executor& executor, const Team& team, const Blocks& sent, const Blocks& received) {
  const Count ranks = team.size();
  const Count block = packed_size(received[0]);
  const Data slots = scratch_bytes(executor, ranks * block);
  const Data outgoing = scratch_bytes(executor, ranks / 2 * block);
  const Data incoming = scratch_bytes(executor, ranks / 2 * block);
  const auto slot = [&](int index) { return slice(slots, index * block, block); };

  for (int index = 0; index < ranks; ++index) executor.copy(sent[team.after(team.rank(), index)], slot(index));
  for (Count distance = 1; distance < ranks; distance *= 2) {
    // Returns the part of `message` that the moving slots fill.
    const auto for_moving_runs = [&](const Data& message, const auto& copy) {
      Count filled = 0;
      for (Count first = distance; first < ranks; first += 2 * distance) {
        const Count bytes = std::min(distance, ranks - first) * block;
        copy(slice(slots, first * block, bytes), slice(message, filled, bytes));
        filled += bytes;
      }
      return slice(message, 0, filled);
    };
    const Data message =
        for_moving_runs(outgoing, [&](const Data& run, const Data& part) { executor.copy(run, part); });
    executor.exchange(team.ahead(distance), message, team.behind(distance), slice(incoming, 0, message.count));
    for_moving_runs(incoming, [&](const Data& run, const Data& part) { executor.copy(part, run); });
  }
  for (int index = 0; index < ranks; ++index) executor.copy(slot(index), received[team.before(team.rank(), index)]);
}

/// `make_sent` is called unless the exchange is in place.
MPI_Request run_alltoall(const void* sendbuf, FunctionRef<Blocks()> make_sent, const Blocks& received, Comm& comm,
                         Form form) {
  const bool is_in_place = sendbuf == MPI_IN_PLACE && !comm.is_inter();
  const Blocks sent = is_in_place ? received : make_sent();
  const bool uses_bruck = received.is_regular() && !comm.is_inter() &&
                          choose_alltoall(comm.size(), packed_size(received[0])) == AlltoallAlgorithm::bruck;
  return run(comm, form, [&](auto& executor, const Team& team) {
    if (uses_bruck) return alltoall_bruck(executor, team, sent, received);
    is_in_place ? alltoall_swap(executor, team, received) : alltoall_direct(executor, team, sent, received);
  });
}

}  // namespace
}  // namespace coll

MPI_Request alltoall(const UncheckedData& sendbuf, const Data& recvbuf, Comm& comm, Form form) {
  const auto make_sent = [&] {
    const Data sent = sendbuf.checked();
    if (sent.address == recvbuf.address && sent.type == recvbuf.type && sent.count != 0 && recvbuf.count != 0) {
      throw MpiError(MPI_ERR_BUFFER, "sendbuf and recvbuf are both {}", sent.address)
          .note("pass MPI_IN_PLACE as sendbuf");
    }
    return coll::Blocks::regular(sent);
  };
  return coll::run_alltoall(sendbuf.address, make_sent, coll::Blocks::regular(recvbuf), comm, form);
}

MPI_Request alltoallv(const void* sendbuf, Integers sendcounts, Integers sdispls, MPI_Datatype sendtype, void* recvbuf,
                      Integers recvcounts, Integers rdispls, MPI_Datatype recvtype, Comm& comm, Form form) {
  const auto make_sent = [&] {
    return coll::Blocks::checked(comm.peer_count(), sendbuf, sendcounts, sdispls, sendtype,
                                 {"sendbuf", "sendcounts", "sdispls", "sendtype"});
  };
  const auto received = coll::Blocks::checked(comm.peer_count(), recvbuf, recvcounts, rdispls, recvtype,
                                              {"recvbuf", "recvcounts", "rdispls", "recvtype"});
  return coll::run_alltoall(sendbuf, make_sent, received, comm, form);
}

MPI_Request alltoallw(const void* sendbuf, Integers sendcounts, Integers sdispls, const MPI_Datatype* sendtypes,
                      void* recvbuf, Integers recvcounts, Integers rdispls, const MPI_Datatype* recvtypes, Comm& comm,
                      Form form) {
  const auto make_sent = [&] {
    return coll::Blocks::checked(comm.peer_count(), sendbuf, sendcounts, sdispls, sendtypes,
                                 {"sendbuf", "sendcounts", "sdispls", "sendtypes"});
  };
  const auto received = coll::Blocks::checked(comm.peer_count(), recvbuf, recvcounts, rdispls, recvtypes,
                                              {"recvbuf", "recvcounts", "rdispls", "recvtypes"});
  return coll::run_alltoall(sendbuf, make_sent, received, comm, form);
}

}  // namespace halyard::mpi
