#include "rmaps/request.h"

#include "rmaps/allocation.h"
#include "runtime/error.h"
#include "runtime/param/param.h"
#include "runtime/words.h"

namespace halyard::rmaps {
namespace {

using By = MapPolicy::By;
using To = BindPolicy::To;

const Param<std::string> mapping_policy{{
    .name = "rmaps_default_mapping_policy",
    .help = "Default for --map-by; its OVERSUBSCRIBE and NOLOCAL modifiers hold even when that option is given",
    .level = 1,
    .synonyms = {"rmaps_base_mapping_policy"},
    .check = [](std::string_view text) { parse_map_policy(text); },
}};
const Param<std::string> ranking_policy{{
    .name = "rmaps_default_ranking_policy",
    .help = "Default for --rank-by",
    .level = 2,
    .synonyms = {"rmaps_base_ranking_policy"},
    .check = [](std::string_view text) { parse_rank_policy(text); },
}};
const Param<std::string> binding_policy{{
    .name = "hwloc_default_binding_policy",
    .help = "Default for --bind-to",
    .level = 1,
    .synonyms = {"hwloc_base_binding_policy"},
    .check = [](std::string_view text) { parse_bind_policy(text); },
}};
const Param<std::string> cpu_list{{
    .name = "hwloc_default_cpu_list",
    .help = "Default for --cpu-set: the CPUs of each host that the job may use, such as 0,2-5",
    .synonyms = {"hwloc_base_cpu_list", "hwloc_base_cpu_set"},
    .check = [](std::string_view text) { text.empty() ? IndexList{} : parse_index_list(text); },
}};
const Param<bool> hwthreads_as_cpus{{
    .name = "hwloc_base_use_hwthreads_as_cpus",
    .help = "Count each hardware thread as a CPU and a slot, as --use-hwthread-cpus does",
}};
const Param<bool> oversubscribe{{
    .name = "rmaps_base_oversubscribe",
    .help = "Allow more ranks than slots, as --oversubscribe does",
    .level = 1,
}};
const Param<bool> no_oversubscribe{{
    .name = "rmaps_base_no_oversubscribe",
    .help = "Refuse more ranks than slots even in a job with no host list, as --nooversubscribe does",
}};
const Param<bool> no_local{{
    .name = "rmaps_base_no_schedule_local",
    .help = "Run no rank on the launcher's host, as --nolocal does",
}};
const Param<std::string> default_hostfile{{
    .name = "rmaps_default_hostfile",
    .help = "Hostfile to use when the command line gives none, as with --default-hostfile",
    .level = 2,
    .synonyms = {"prte_default_hostfile", "orte_default_hostfile"},
}};
const Param<std::string> dist_device{{
    .name = "rmaps_dist_device",
    .help =
        "Devices that --map-by dist places ranks near, separated by commas; auto means each host's RDMA devices, or "
        "else its NICs",
    .level = 2,
    .synonyms = {"rmaps_base_dist_hca"},
    .check = [](std::string_view text) { parse_device_list(text); },
}};

/// Parses an option's value, and names the option in any error.
auto parse_option(std::string_view option, const std::string& text, auto parse) {
  try {
    return parse(text);
  } catch (const Error& error) {
    throw Error("{} {}: {}", option, quote(text), error.what());
  }
}

const std::string& option_or(const std::string& option, const Param<std::string>& parameter) {
  return option.empty() ? parameter.get() : option;
}

/// The options that each choose a mapping, as one policy. With none, --map-by may add modifiers to the default.
MapPolicy chosen_mapping(const Options& options) {
  MapPolicy map = parse_option("--map-by", options.map_by, parse_map_policy);
  std::string chooser = map.by == By::unset ? "" : "--map-by " + options.map_by;
  const auto chooses = [&](std::string_view option, const std::string& value) {
    if (value.empty()) return false;
    if (!chooser.empty()) throw Error("{} and {} {} each choose a mapping; give only one", chooser, option, value);
    chooser = format("{} {}", option, value);
    return true;
  };
  const auto per_object = [&](std::string_view option, const std::string& value, Level level) {
    if (!chooses(option, value)) return;
    map.by = By::ppr;
    map.level = level;
    map.ranks_per_object = parse_count(option, value);
  };
  per_object("-N", options.ranks_per_host, Level::machine);
  per_object("--npersocket", options.ranks_per_package, Level::package);
  if (map.by == By::rankfile && map.file.empty()) chooser.clear();
  if (chooses("--rankfile", options.rankfile)) {
    map.by = By::rankfile;
    map.file = options.rankfile;
  }
  return map.by == By::unset ? parse_map_policy(mapping_policy.get() + options.map_by) : map;
}

std::optional<bool> may_oversubscribe(const Options& options, std::optional<bool> modifier) {
  if (options.oversubscribe) return options.oversubscribe;
  if (modifier) return modifier;
  if (no_oversubscribe.get()) return false;
  if (oversubscribe.get()) return true;
  return parse_map_policy(mapping_policy.get()).oversubscribe;
}

MapPolicy read_mapping(const Options& options, const BindPolicy& bind) {
  MapPolicy map = chosen_mapping(options);
  map.oversubscribe = may_oversubscribe(options, map.oversubscribe);
  map.no_local |= options.no_local || no_local.get() || parse_map_policy(mapping_policy.get()).no_local;
  map.ordered |= bind.ordered;
  if (!options.cpus_per_rank.empty()) {
    const int count = parse_count("--cpus-per-proc", options.cpus_per_rank);
    if (map.cpus_per_rank != 0 && map.cpus_per_rank != count) {
      throw Error("--cpus-per-proc {} contradicts PE={}", count, map.cpus_per_rank);
    }
    map.cpus_per_rank = count;
  }
  if (!map.cpu_list.empty() && !options.cpu_set.empty())
    throw Error("--cpu-set and pe-list each list CPUs; give only one");
  if (const std::string& cpus = option_or(options.cpu_set, cpu_list); map.cpu_list.empty() && !cpus.empty()) {
    map.cpu_list = parse_option("--cpu-set", cpus, parse_index_list);
  }
  if (map.by == By::dist && map.devices.empty()) map.devices = parse_device_list(dist_device.get());
  return map;
}

void check_mapping(const MapPolicy& map) {
  const bool by_user = map.by == By::seq || map.by == By::rankfile;
  if (map.by == By::dist && map.devices.empty()) {
    throw Error("--map-by dist needs a device")
        .note("use --map-by dist:DEVICE=NAME, or --mca rmaps_dist_device NAME; NAME may be auto");
  }
  if (map.by != By::dist && !map.devices.empty()) throw Error("DEVICE= goes only with --map-by dist");
  if (map.by == By::rankfile && map.file.empty())
    throw Error("--map-by rankfile needs a file, as in rankfile:FILE=ranks");
  if (!by_user && !map.file.empty()) throw Error("FILE= goes only with --map-by rankfile or seq");
  if (by_user && map.span) throw Error("SPAN cannot go with a rankfile or seq, which name each rank's host");
  if (map.ordered && map.cpu_list.empty()) throw Error("ORDERED needs a list of CPUs, from pe-list= or --cpu-set");
  if (map.ordered && map.by != By::pe_list && map.by != By::unset) {
    throw Error("ORDERED is a mapping of its own, and cannot go with another");
  }
  if (map.by == By::rankfile && (map.cpus_per_rank != 0 || !map.cpu_list.empty())) {
    throw Error("PE= and lists of CPUs cannot go with a rankfile, which names each rank's CPUs");
  }
}

void check_ranking(const Request& request, const Options& options) {
  const By by = request.map.by;
  if ((by == By::seq || by == By::rankfile) && !options.rank_by.empty()) {
    throw Error("--rank-by cannot go with a rankfile or seq, which number the ranks");
  }
}

void check_binding(const MapPolicy& map, const BindPolicy& bind) {
  const bool above_core = bind.to == To::object && bind.level > Level::core;
  if (bind.to == To::cpu_list && map.cpu_list.empty()) throw Error("--bind-to cpu-list needs --cpu-set or --cpu-list");
  if (map.cpus_per_rank > 1 && (above_core || bind.to == To::none)) {
    throw Error("PE={0} binds each rank to {0} CPUs, so --bind-to can only be core or hwthread", map.cpus_per_rank);
  }
  if (above_core && (map.by == By::rankfile || map.by == By::pe_list)) {
    throw Error("cannot bind to {}: a rankfile or pe-list names each rank's CPUs", name_of(bind.level));
  }
  if ((map.by == By::object || map.by == By::ppr) && bind.to == To::object && bind.level > map.level) {
    throw Error("cannot bind to {0}, which is larger than the {1} that each rank is mapped to", name_of(bind.level),
                name_of(map.level))
        .note("use --map-by {0}, or --map-by slot to fill one {0} after another", name_of(bind.level));
  }
}

std::vector<App> read_counts(const std::vector<AppOptions>& given) {
  std::vector<App> apps;
  long long total = 0;
  for (const AppOptions& options : given) {
    apps.emplace_back().count = options.count.empty() ? 0 : parse_count("-n", options.count, 0);
    total += apps.back().count;
    if (apps.back().count == 0 && given.size() > 1) {
      throw Error("program {} of {} has no -n, which each needs in a job of several", apps.size(), given.size());
    }
  }
  if (total > max_ranks) throw Error("the job has {} ranks, more than the limit of {}", total, max_ranks);
  return apps;
}

}  // namespace

TopologyDetail Request::detail() const { return map.by == By::dist ? TopologyDetail::devices : TopologyDetail::cpus; }

Request make_request(const Options& options) {
  Request request;
  request.apps = read_counts(options.apps);
  request.bind = parse_option("--bind-to", option_or(options.bind_to, binding_policy), parse_bind_policy);
  request.rank = parse_option("--rank-by", option_or(options.rank_by, ranking_policy), parse_rank_policy);
  request.map = read_mapping(options, request.bind);
  if (options.use_hwthread_cpus || hwthreads_as_cpus.get()) {
    request.slot_unit = Level::hwthread;
    if (!request.map.cpu) request.map.cpu = Level::hwthread;
  }
  check_mapping(request.map);
  check_ranking(request, options);
  check_binding(request.map, request.bind);

  const MapPolicy& map = request.map;
  request.has_policy = map.by != By::unset || map.cpus_per_rank != 0 || map.span || !map.cpu_list.empty() ||
                       request.rank.by != RankPolicy::By::unset || request.bind.to != To::unset ||
                       request.bind.overload.has_value();
  // The first of a list such as "4,2" is the outer team. A bad value is for OpenMP to report.
  request.threads_per_rank = parse_integer<int>(split(options.omp_num_threads, ",").front()).value_or(0);
  allocate(request, options, option_or(options.default_hostfile, default_hostfile));
  return request;
}

}  // namespace halyard::rmaps
