#pragma once

#include "mpi/comm/comm.h"

namespace halyard::mpi {

inline int comm_rank(Comm& comm) { return comm.rank(); }
inline int comm_size(Comm& comm) { return comm.size(); }

}  // namespace halyard::mpi
