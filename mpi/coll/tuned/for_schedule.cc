#include "mpi/coll/schedule.h"
#include "mpi/coll/tuned/instantiate.h"

namespace halyard::mpi::coll::tuned {

HALYARD_INSTANTIATE_ALGORITHMS(Schedule);

}  // namespace halyard::mpi::coll::tuned
