#include "launcher/host/pmix_server.h"

#include <pmix_server.h>

#include <algorithm>
#include <cstdlib>

#include "runtime/error.h"
#include "runtime/modex/pmix_support.h"

namespace halyard::launcher {

struct PmixCallbacks {
  /// Not all of PMIx's callbacks take a context.
  static inline PmixServer* server = nullptr;

  static pmix_server_module_t table() {
    pmix_server_module_t module{};
    module.client_connected = report_client<RankConnected>;
    module.client_finalized = report_client<RankFinalized>;
    module.abort = abort;
    module.publish = publish;
    module.fence_nb = fence;
    module.direct_modex = fetch;
    return module;
  }

  static void report(Message message) {
    server->loop_.post([message = std::move(message)] { server->report_(message); });
  }

  static PmixServer::Reply reply_to(pmix_modex_cbfunc_t done, void* request) {
    return [done, request](bool found, const std::string& data) {
      auto* copy = new std::string(data);  // PMIx reads it later, on its own thread.
      done(
          found ? PMIX_SUCCESS : PMIX_ERR_NOT_FOUND, copy->empty() ? nullptr : copy->data(), copy->size(), request,
          [](void* lent) { delete static_cast<std::string*>(lent); }, copy);
    };
  }

  template <class Event>
  static pmix_status_t report_client(const pmix_proc_t* client, void*, pmix_op_cbfunc_t, void*) {
    report(Event{static_cast<int>(client->rank)});
    return PMIX_OPERATION_SUCCEEDED;
  }

  static pmix_status_t abort(const pmix_proc_t* client, void*, int code, const char* message, pmix_proc_t*, std::size_t,
                             pmix_op_cbfunc_t done, void* request) {
    report(RankAborted{static_cast<int>(client->rank), code, message != nullptr ? message : ""});
    done(PMIX_SUCCESS, request);
    return PMIX_SUCCESS;
  }

  static pmix_status_t publish(const pmix_proc_t*, const pmix_info_t* items, std::size_t count, pmix_op_cbfunc_t done,
                               void* request) {
    const auto is_text = [&](std::size_t index, std::string_view key) {
      return index < count && items[index].key == key && items[index].value.type == PMIX_STRING &&
             items[index].value.data.string != nullptr;
    };
    if (!is_text(0, pmix::warning_topic_key) || !is_text(1, pmix::warning_key)) return PMIX_ERR_NOT_SUPPORTED;
    report(Warning{items[0].value.data.string, items[1].value.data.string});
    done(PMIX_SUCCESS, request);
    return PMIX_SUCCESS;
  }

  static pmix_status_t local_status(std::span<const pmix_info_t> facts) {
    for (const pmix_info_t& fact : facts) {
      if (fact.key == std::string_view(PMIX_LOCAL_COLLECTIVE_STATUS)) return fact.value.data.status;
    }
    return PMIX_SUCCESS;
  }

  /// Called when all of this host's ranks have arrived, or else disconnected.
  static pmix_status_t fence(const pmix_proc_t* members, std::size_t count, const pmix_info_t* facts,
                             std::size_t fact_count, char* data, std::size_t size, pmix_modex_cbfunc_t done,
                             void* request) {
    const int ranks = static_cast<int>(server->plan_.ranks.size());
    const pmix_status_t status = local_status({facts, fact_count});
    if (ranks == server->plan_.job_size || status != PMIX_SUCCESS) {
      done(status, data, size, request, std::free, data);
      return PMIX_SUCCESS;
    }
    const Owned<char, std::free> owner(data);
    if (count != 1 || members[0].rank != PMIX_RANK_WILDCARD) return PMIX_ERR_NOT_SUPPORTED;
    server->loop_.post([reply = reply_to(done, request)] { server->fence_reply_ = reply; });
    report(FenceReached{ranks, {data, data + size}});
    return PMIX_SUCCESS;
  }

  /// Called when a rank wants data that this server lacks, of a rank on another host.
  static pmix_status_t fetch(const pmix_proc_t* owner, const pmix_info_t*, std::size_t, pmix_modex_cbfunc_t done,
                             void* request) {
    const HostPlan& plan = server->plan_;
    if (owner->nspace != plan.job_name || owner->rank >= static_cast<pmix_rank_t>(plan.job_size)) {
      return PMIX_ERR_NOT_FOUND;
    }
    const int rank = static_cast<int>(owner->rank);
    server->loop_.post([rank, reply = reply_to(done, request)] { server->data_replies_.emplace(rank, reply); });
    report(DataWanted{rank});
    return PMIX_SUCCESS;
  }

  static void found(pmix_status_t status, char* data, std::size_t size, void* rank) {
    report(RankData{*static_cast<const int*>(rank), status == PMIX_SUCCESS, {data, data + size}});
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
  // Every rank unpacks every entry, so there are none for other hosts, and each holds only what the MPI library reads.
  const auto add_entry = [&](int rank, std::size_t program) {
    pmix::Attributes entry;
    entry.add(PMIX_RANK, &rank, PMIX_PROC_RANK);
    entry.add_count(PMIX_APPNUM, program);
    job.add_array(PMIX_PROC_DATA, entry);
  };
  std::string neighbours;
  for (const LocalRank& rank : plan.ranks) {
    neighbours += (neighbours.empty() ? "" : ",") + std::to_string(rank.rank);
    add_entry(rank.rank, rank.program);
  }
  // PMIx 4.2 turns every client away unless the job's last rank has one.
  if (plan.ranks.back().rank != plan.job_size - 1) add_entry(plan.job_size - 1, plan.programs.size() - 1);
  job.add_text(PMIX_LOCAL_PEERS, neighbours);
  const pmix_proc_t everyone = pmix::process(plan.job_name, PMIX_RANK_WILDCARD);
  pmix::check(PMIx_server_register_nspace(everyone.nspace, static_cast<int>(plan.ranks.size()), job.data(), job.size(),
                                          nullptr, nullptr),
              "register the job");
}

}  // namespace

PmixServer::PmixServer(EventLoop& loop, const HostPlan& plan, Report report)
    : loop_(loop), plan_(plan), report_(std::move(report)) {
  PmixCallbacks::server = this;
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
    pmix::check(PMIx_server_register_client(&client, ::geteuid(), ::getegid(), nullptr, nullptr, nullptr),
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

void PmixServer::end_fence(const std::string& data) {
  if (fence_reply_) std::exchange(fence_reply_, nullptr)(true, data);
}

void PmixServer::give_data(const RankData& data) {
  if (const auto entry = data_replies_.extract(data.rank); !entry.empty()) entry.mapped()(data.found, data.data);
}

void PmixServer::look_up(int rank) {
  const auto own = std::ranges::lower_bound(plan_.ranks, rank, {}, &LocalRank::rank);
  if (own == plan_.ranks.end() || own->rank != rank) throw Error("rank {} is not on this host", rank);
  const pmix_proc_t owner = pmix::process(plan_.job_name, rank);
  pmix::check(PMIx_server_dmodex_request(&owner, PmixCallbacks::found, const_cast<int*>(&own->rank)),
              "look up a rank's endpoint data");
}

}  // namespace halyard::launcher
