#include "tests/unit/coll/recorder.h"
#include "mpi/coll/tuned/instantiate.h"

namespace halyard::mpi::coll::tuned {

HALYARD_INSTANTIATE_ALGORITHMS(Recorder);

}  // namespace halyard::mpi::coll::tuned
