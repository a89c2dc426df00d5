#include "mpi/coll/shared/call.h"

#include "mpi/api/mpi_error.h"

namespace halyard::mpi::coll::shared {

void Call::note_size(int member, std::size_t offered, std::size_t expected) {
  sizes_.note(pml::Outcome{.source = site_.ranks_in_comm[member], .offered = offered}, expected);
}

void Call::throw_mismatch() const {
  sizes_.throw_if_failed();
  throw MpiError(MPI_ERR_TRUNCATE, "rank {} has passed other recvcounts than this rank",
                 site_.ranks_in_comm[other_counts_]);
}

}  // namespace halyard::mpi::coll::shared
