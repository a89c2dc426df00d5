#pragma once

#include "mpi/api/types.h"
#include "runtime/modex/modex.h"
#include "transport/pml/pml.h"

namespace halyard::mpi {

class Comm : public Object {
 public:
  int rank() const;
  int size() const;
  bool is_inter() const;
  /// How many ranks a message can be addressed to: the remote group's on an intercommunicator.
  int peer_count() const;

  /// Where this process's messages on this communicator are matched.
  pml::Matcher& matcher(pml::Lane lane);
  /// How to address a message to `rank`.
  pml::Address address(int rank, int tag, pml::Lane lane) const;
};

/// Makes MPI_COMM_WORLD and MPI_COMM_SELF, without communicating. A rank of this job is its own `pml::PeerId`.
void start_communicators(const JobInfo& job);
/// Deletes the attributes of MPI_COMM_SELF, then of MPI_COMM_WORLD, while MPI still works.
void delete_predefined_attributes();
/// Ends the two, once no more messages will move.
void stop_communicators();

}  // namespace halyard::mpi
