#include "mpi/coll/immediate.h"
#include "mpi/coll/tuned/instantiate.h"

namespace halyard::mpi::coll::tuned {

HALYARD_INSTANTIATE_ALGORITHMS(Immediate);

}  // namespace halyard::mpi::coll::tuned
