#pragma once

#include "mpi/info/info.h"

namespace halyard::mpi {

/// What MPI_INFO_ENV holds. The keys that only the launcher knows appear once MPI is running.
const Info::Entries& environment_entries();

}  // namespace halyard::mpi
