#include "mpi/coll/shared/pending.h"

#include "mpi/api/mpi_error.h"

namespace halyard::mpi::coll::shared {

void Pending::run() {
  try {
    if (!advance()) return site_.area->watch(this);
  } catch (const std::exception&) {
    failure_ = std::current_exception();
  }
  site_.area->end_call();
  site_.queue.remove(*this);
  if (Pending* const next = site_.queue.front()) next->schedule();
  completion_.finish();
}

void pass_milestone(const Area& area) {
  if (area.is_worn_out()) {
    throw MpiError(MPI_ERR_OTHER, "this communicator has run 10^12 collectives on shared memory, which is the limit")
        .note("go on with a duplicate of it");
  }
  // A rank that always comes last never waits, and others may depend on it to move messages.
  pml::make_progress();
}

void wait_for_turn(Site& site) {
  pml::wait_until([&] { return site.queue.empty(); });
}

}  // namespace halyard::mpi::coll::shared
