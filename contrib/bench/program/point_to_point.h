#pragma once

#include <mpi.h>

#include "contrib/bench/program/buffer.h"
#include "contrib/bench/program/case.h"

namespace halyard::bench {

/// Ranks 0 and 1 each send `from` to the other's `into`, in turn.
inline void ping_pong(const World& world, long round_trips, const Buffer& from, Buffer& into, int count,
                      MPI_Datatype type) {
  const int peer = world.next();
  for (long i = 0; i < round_trips; ++i) {
    if (world.rank == 0) MPI_Send(from.data(), count, type, peer, 0, MPI_COMM_WORLD);
    MPI_Recv(into.data(), count, type, peer, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (world.rank == 1) MPI_Send(from.data(), count, type, peer, 0, MPI_COMM_WORLD);
  }
}

}  // namespace halyard::bench
