// Takes the place of pmi2_client.cc in a build without libpmi2.

#include "runtime/error.h"
#include "runtime/modex/pmi2_client.h"
#include "runtime/modex/support.h"

namespace halyard {

std::unique_ptr<Modex> connect_to_pmi2() {
  refuse_job("PMI_RANK", Error("the launcher offers PMI2, but this Halyard was built without Slurm's libpmi2")
                             .note("use srun --mpi=pmix, or configure Halyard with --with-pmi2"));
}

}  // namespace halyard
