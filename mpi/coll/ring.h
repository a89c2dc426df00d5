#pragma once

#include "mpi/coll/blocks.h"

namespace halyard::mpi::coll {

/// Each rank has its own block, and passes blocks on until it has all. Rank `complete`, if any, has all from the start,
/// and its buffer is only read.
template <class Executor>
void pass_round_ring(Executor& executor, const Team& team, const Blocks& blocks, int complete = MPI_UNDEFINED) {
  const bool receives = team.rank() != complete;
  const bool sends = team.after(team.rank(), 1) != complete;
  for (int step = 1; step < team.size(); ++step) {
    if (receives) executor.receive(team.behind(1), blocks[team.before(team.rank(), step)]);
    if (sends) executor.send(team.ahead(1), blocks[team.before(team.rank(), step - 1)]);
    executor.wait();
  }
}

}  // namespace halyard::mpi::coll
