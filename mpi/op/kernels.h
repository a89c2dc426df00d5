#pragma once

#include "mpi/datatype/datatype.h"
#include "mpi/datatype/type_map.h"
#include "mpi/op/op.h"

namespace halyard::mpi {

/// The fastest that this processor can run. Null if the operation is not defined on the operand.
Kernel find_kernel(Arithmetic arithmetic, Operand operand);

}  // namespace halyard::mpi
