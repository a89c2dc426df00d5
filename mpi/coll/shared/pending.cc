#include "mpi/coll/shared/pending.h"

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

void wait_for_turn(Site& site) {
  pml::wait_until([&] { return site.queue.empty(); });
}

}  // namespace halyard::mpi::coll::shared
