#include "mpi/p2p/status.h"

#include "mpi/api/p2p.h"
#include "mpi/datatype/datatype.h"

namespace halyard::mpi {

Count get_count(const MPI_Status& status, Datatype& datatype) {
  const Count bytes = status_bytes(status);
  if (bytes == 0) return 0;
  return datatype.size() != 0 && bytes % datatype.size() == 0 ? bytes / datatype.size() : MPI_UNDEFINED;
}

bool test_cancelled(const MPI_Status& status) { return status.MPI_internal[cancelled_word] != 0; }
int status_get_source(const MPI_Status& status) { return status.MPI_SOURCE; }
int status_get_tag(const MPI_Status& status) { return status.MPI_TAG; }
int status_get_error(const MPI_Status& status) { return status.MPI_ERROR; }

void status_set_cancelled(MPI_Status& status, bool flag) { status.MPI_internal[cancelled_word] = flag ? 1 : 0; }
void status_set_source(MPI_Status& status, int source) { status.MPI_SOURCE = source; }
void status_set_tag(MPI_Status& status, int tag) { status.MPI_TAG = tag; }
void status_set_error(MPI_Status& status, int error) { status.MPI_ERROR = error; }

}  // namespace halyard::mpi
