#include "launcher/job/policy.h"

#include "runtime/param/param.h"

namespace halyard::launcher::policy {
namespace {

using namespace std::chrono_literals;

const Param<int> sigkill_timeout{{
    .name = "odls_base_sigkill_timeout",
    .help =
        "Seconds from SIGTERM to SIGKILL when a job is ended. Unless this is set, a rank's failure allows only 40 ms",
    .default_value = 1,
    .range = {0, 3600},
}};

const Param<bool> abort_on_status{{
    .name = "orte_abort_on_non_zero_status",
    .help = "End the job when a rank exits with a non-zero status. Otherwise the others run on, unless it left MPI "
            "unfinalized, and the job's status is still that rank's",
    .default_value = true,
    .synonyms = {"prte_abort_on_non_zero_status"},
}};

const Param<int> radix{{
    .name = "routed_radix",
    .help = "How many daemons are connected to mpirun, and to each daemon above the last level of the tree",
    .default_value = 8,
    .range = {1, 65536},
    .level = 5,
    .synonyms = {"prte_rml_radix", "rml_base_radix"},
}};

const Param<bool> no_tree_spawn{{
    .name = "plm_rsh_no_tree_spawn",
    .help = "Run every remote shell from mpirun's host. The daemons still connect to each other as a tree",
    .synonyms = {"plm_ssh_no_tree_spawn"},
}};

const Param<int> startup_seconds{{
    .name = "orte_startup_timeout",
    .help = "Seconds to wait for the next daemon to call in, before the job fails; 0 waits for ever",
    .default_value = 120,
    .range = {0, 86400},
    .synonyms = {"prte_startup_timeout"},
}};

const Param<int> reconnect_seconds{{
    .name = "oob_tcp_reconnect_timeout",
    .help = "Seconds that a daemon has to reach its parent over some address, at the start or after a loss",
    .default_value = 6,
    .range = {1, 86400},
}};

}  // namespace

Ticket new_ticket() {
  return {.secret = random_token(), .tree = {radix.get()}, .patience_s = reconnect_seconds.get(), .contact = {}};
}

bool tree_spawn() { return !no_tree_spawn.get(); }
std::chrono::seconds startup_timeout() { return std::chrono::seconds(startup_seconds.get()); }
bool is_patient() { return !abort_on_status.get(); }
std::chrono::milliseconds grace_after_failure() { return sigkill_timeout.is_set() ? grace_when_stopped() : 40ms; }
std::chrono::milliseconds grace_when_stopped() { return std::chrono::seconds(sigkill_timeout.get()); }

}  // namespace halyard::launcher::policy
