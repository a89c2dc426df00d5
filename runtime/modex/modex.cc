#include "runtime/modex/modex.h"

#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "runtime/error.h"
#include "runtime/modex/pmi2_client.h"
#include "runtime/modex/pmix_client.h"
#include "runtime/modex/singleton.h"
#include "runtime/modex/support.h"

namespace halyard {

std::unique_ptr<Modex> Modex::connect() {
  // Asking the environment spares a job of one the cost of starting PMIx only to hear that there is no server.
  if (std::getenv("PMIX_NAMESPACE") != nullptr) return connect_to_pmix();
  // PMI2 serves each task once, and a task that is an interactive shell may start one program after another.
  if (std::getenv("PMI_FD") != nullptr && number_in_environment("PMI_SIZE") > 1) return connect_to_pmi2();
  // Only srun sets this; salloc and sbatch do not.
  if (const int tasks = number_in_environment("SLURM_STEP_NUM_TASKS"); tasks > 1) {
    refuse_job("SLURM_PROCID",
               Error("srun has started {} tasks with neither PMIx nor PMI2, so they cannot find each other", tasks)
                   .note("use srun --mpi=pmix or srun --mpi=pmi2; srun --mpi=list shows which this Slurm has")
                   .note("if each task is to be an MPI job of its own, unset SLURM_STEP_NUM_TASKS in it"));
  }
  return make_singleton();
}

void Modex::warn(std::string_view /*topic*/, std::string_view message) {
  ::dprintf(STDERR_FILENO, "halyard: warning: %s\n", std::string(message).c_str());
}

}  // namespace halyard
