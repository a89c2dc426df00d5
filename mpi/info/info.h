#pragma once

#include "mpi/api/types.h"

namespace halyard::mpi {

class Info : public Object {};

}  // namespace halyard::mpi
