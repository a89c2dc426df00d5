#include "launcher/host/pmix_server.h"

#include <pmix_server.h>

#include <cstdlib>

#include "runtime/error.h"
#include "runtime/modex/pmix_support.h"

namespace halyard::launcher {

struct PmixCallbacks {
  static pmix_server_module_t table() {
    pmix_server_module_t module{};
    module.client_connected = report<&HostEvents::rank_connected>;
    module.client_finalized = report<&HostEvents::rank_finalized>;
    module.abort = abort;
    module.fence_nb = fence;
    return module;
  }

  template <void (HostEvents::*event)(int)>
  static pmix_status_t report(const pmix_proc_t* client, void* erased, pmix_op_cbfunc_t, void*) {
    const auto* server = static_cast<PmixServer*>(erased);
    server->loop_.post([server, rank = static_cast<int>(client->rank)] { (server->events_.*event)(rank); });
    return PMIX_OPERATION_SUCCEEDED;
  }

  static pmix_status_t abort(const pmix_proc_t* client, void* erased, int code, const char* message, pmix_proc_t*,
                             std::size_t, pmix_op_cbfunc_t done, void* request) {
    const auto* server = static_cast<PmixServer*>(erased);
    server->loop_.post(
        [server, rank = static_cast<int>(client->rank), code, text = std::string(message ? message : "")] {
          server->events_.rank_aborted(rank, code, text);
        });
    done(PMIX_SUCCESS, request);
    return PMIX_SUCCESS;
  }

  /// Called when all of this host's ranks have arrived, and they are the whole job.
  static pmix_status_t fence(const pmix_proc_t*, std::size_t, const pmix_info_t*, std::size_t, char* data,
                             std::size_t size, pmix_modex_cbfunc_t done, void* request) {
    done(PMIX_SUCCESS, data, size, request, std::free, data);
    return PMIX_SUCCESS;
  }
};

namespace {

/// Left to itself PMIx would discover the machine again, with every I/O device, for components that are switched off.
hwloc_topology_t placeholder_topology() {
  hwloc_topology_t topology = nullptr;
  if (hwloc_topology_init(&topology) != 0 || hwloc_topology_set_synthetic(topology, "pu:1") != 0 ||
      hwloc_topology_load(topology) != 0) {
    throw system_error("make a topology for PMIx");
  }
  return topology;
}

void choose_components(pmix::ScopedDefaults& defaults) {
  defaults.set("PMIX_MCA_gds", "hash");     // The other stores live in files.
  defaults.set("PMIX_MCA_psec", "native");  // munge would look for its daemon.
}

void register_job(const HostPlan& plan) {
  pmix::Attributes job;
  job.add_text(PMIX_JOBID, plan.job_name);
  job.add_count(PMIX_JOB_SIZE, plan.job_size);
  job.add_count(PMIX_UNIV_SIZE, plan.universe_size);
  job.add_count(PMIX_LOCAL_SIZE, plan.ranks.size());
  // Every rank unpacks every rank's entry, so an entry holds only what the MPI library reads.
  std::string neighbours;
  for (const LocalRank& rank : plan.ranks) {
    neighbours += (neighbours.empty() ? "" : ",") + std::to_string(rank.rank);
    pmix::Attributes entry;
    entry.add(PMIX_RANK, &rank.rank, PMIX_PROC_RANK);
    entry.add_count(PMIX_APPNUM, rank.program);
    job.add_array(PMIX_PROC_DATA, entry);
  }
  job.add_text(PMIX_LOCAL_PEERS, neighbours);
  const pmix_proc_t everyone = pmix::process(plan.job_name, PMIX_RANK_WILDCARD);
  pmix::check(PMIx_server_register_nspace(everyone.nspace, static_cast<int>(plan.ranks.size()), job.data(), job.size(),
                                          nullptr, nullptr),
              "register the job");
}

}  // namespace

PmixServer::PmixServer(EventLoop& loop, const HostPlan& plan, HostEvents& events)
    : loop_(loop), plan_(plan), events_(events) {
  pmix::ScopedDefaults defaults;
  defaults.set("HWLOC_PLUGINS_PATH", "");
  choose_components(defaults);
  topology_.reset(placeholder_topology());

  pmix::Attributes settings;
  std::string source = "hwloc";
  const pmix_topology_t topology{.source = source.data(), .topology = topology_.get()};
  settings.add(PMIX_TOPOLOGY2, &topology, PMIX_TOPO);
  settings.add_text(PMIX_HOSTNAME, plan.host_name);
  pmix_server_module_t callbacks = PmixCallbacks::table();
  pmix::check(PMIx_server_init(&callbacks, settings.data(), settings.size()),
              "start the PMIx server, which needs the loopback interface");
  register_job(plan);
  for (const LocalRank& rank : plan.ranks) {
    const pmix_proc_t client = pmix::process(plan.job_name, rank.rank);
    pmix::check(PMIx_server_register_client(&client, ::geteuid(), ::getegid(), this, nullptr, nullptr),
                "register a rank");
  }
}

PmixServer::~PmixServer() { PMIx_server_finalize(); }

void PmixServer::admit(int rank, Environment& environment) {
  const pmix_proc_t client = pmix::process(plan_.job_name, rank);
  char** variables = nullptr;
  pmix::check(PMIx_server_setup_fork(&client, &variables), "prepare a rank's environment");
  for (char** variable = variables; *variable != nullptr; ++variable) {
    environment.assign(*variable);
    std::free(*variable);
  }
  std::free(variables);
}

}  // namespace halyard::launcher
