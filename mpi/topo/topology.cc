#include "mpi/topo/topology.h"

#include "mpi/api/topo.h"
#include "mpi/comm/comm.h"

namespace halyard::mpi {

int topo_test(Comm& comm) { return comm.topology() ? comm.topology()->kind() : MPI_UNDEFINED; }

}  // namespace halyard::mpi
