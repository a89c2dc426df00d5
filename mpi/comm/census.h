#pragma once

// The communication that makes a communicator: its members tell each other their context ids.

#include <vector>

#include "mpi/coll/team.h"

namespace halyard::mpi {

/// What one process contributes.
struct Answer {
  int context = 0;
  int color = 0;
  int key = 0;
};

/// Everyone's answers, by rank.
struct Census {
  std::vector<Answer> local;
  std::vector<Answer> remote;  ///< Empty unless the team is remote.
};

/// Collective over the team, and over both groups if it is remote.
Census take_census(const coll::Team& team, Answer mine);

/// Starts a census of `comm` whose request passes it to `then`.
MPI_Request start_census(Comm& comm, Answer mine, std::function<void(const Census&)> then);

/// Each group's leader swaps `ours` with the other's, and broadcasts what it got. `link` is set at the leader only, and
/// is a team of the other leader.
std::vector<int> swap_through_leaders(Comm& local_comm, int leader, const coll::Team* link, std::vector<int> ours);

}  // namespace halyard::mpi
