#include "rmaps/request.h"

#include <algorithm>
#include <bitset>

#include "rmaps/allocation.h"
#include "rmaps/rules.h"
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
    .help = "Hostfile to use when the command line gives none, as with --default-hostfile; none means no file",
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

/// An option with its value, for errors. `usual` is its name if the caller has not said how it was typed.
std::string typed(const Options& options, std::string Options::*option, std::string_view usual) {
  for (const auto& [which, words] : options.as_typed) {
    if (which == option) return words;
  }
  return format("{} {}", usual, quote(options.*option));
}

/// Parses an option's value, and names the option in any error.
auto parse_option(const Options& options, std::string Options::*option, std::string_view usual, auto parse) {
  try {
    return parse(options.*option);
  } catch (const Error& error) {
    throw Error("{}: {}", typed(options, option, usual), error.what());
  }
}

/// 0 if it is not given.
int count_option(const Options& options, std::string Options::*option, std::string_view usual) {
  return parse_option(options, option, usual,
                      [](const std::string& text) { return text.empty() ? 0 : parse_count("the count", text); });
}

/// The options that each choose a mapping, as one policy.
MapPolicy given_mapping(const Options& options) {
  MapPolicy map = parse_option(options, &Options::map_by, "--map-by", parse_map_policy);
  std::string chooser = map.by == By::unset ? "" : typed(options, &Options::map_by, "--map-by");
  const auto choose = [&](By by, const std::string& option) {
    if (!chooser.empty()) throw Error("{} and {} each choose a mapping; give only one", chooser, option);
    chooser = option;
    map.by = by;
  };
  if (const int count = count_option(options, &Options::ranks_per_package, "--npersocket")) {
    choose(By::ppr, typed(options, &Options::ranks_per_package, "--npersocket"));
    map.level = Level::package;
    map.ranks_per_object = count;
  }
  if (!options.rankfile.empty()) {
    if (map.by == By::rankfile && map.file.empty()) chooser.clear();
    choose(By::rankfile, typed(options, &Options::rankfile, "--rankfile"));
    map.file = options.rankfile;
  }
  // Beside a policy that leaves the hosts' counts open, -N only sets those.
  map.ranks_per_host = count_option(options, &Options::ranks_per_host, "-N");
  if (map.ranks_per_host != 0 && (map.by == By::unset || map.by == By::seq || map.by == By::rankfile)) {
    choose(By::ppr, typed(options, &Options::ranks_per_host, "-N"));
    map.level = Level::machine;
    map.ranks_per_object = std::exchange(map.ranks_per_host, 0);
  }
  return map;
}

void check_oversubscription(const Options& options) {
  const std::optional<bool> modifier = given_mapping(options).oversubscribe;
  if (options.oversubscribe && modifier && options.oversubscribe != modifier) {
    throw Error("--{}oversubscribe contradicts {}", *modifier ? "no" : "",
                typed(options, &Options::map_by, "--map-by"));
  }
}

std::optional<bool> may_oversubscribe(const Options& options, std::optional<bool> modifier) {
  if (options.oversubscribe) return options.oversubscribe;
  if (modifier) return modifier;
  if (no_oversubscribe.get()) return false;
  if (oversubscribe.get()) return true;
  return parse_map_policy(mapping_policy.get()).oversubscribe;
}

MapPolicy read_mapping(const Options& options, const BindPolicy& bind) {
  MapPolicy map = given_mapping(options);
  map.oversubscribe = may_oversubscribe(options, map.oversubscribe);
  map.no_local |= options.no_local || no_local.get() || parse_map_policy(mapping_policy.get()).no_local;
  map.ordered |= bind.ordered;
  if (const int count = count_option(options, &Options::cpus_per_rank, "--cpus-per-proc")) {
    if (map.cpus_per_rank != 0 && map.cpus_per_rank != count) {
      throw Error("{} contradicts PE={}", typed(options, &Options::cpus_per_rank, "--cpus-per-proc"),
                  map.cpus_per_rank);
    }
    map.cpus_per_rank = count;
  }
  if (!options.cpu_set.empty()) {
    if (!map.cpu_list.empty()) {
      throw Error("{} and pe-list each list CPUs; give only one", typed(options, &Options::cpu_set, "--cpu-set"));
    }
    map.cpu_list = parse_option(options, &Options::cpu_set, "--cpu-set", parse_index_list);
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
}

void read_policies(Request& request, const Options& options) {
  request.bind = parse_option(options, &Options::bind_to, "--bind-to", parse_bind_policy);
  request.rank = parse_option(options, &Options::rank_by, "--rank-by", parse_rank_policy);
  request.map = read_mapping(options, request.bind);
  check_mapping(request.map);
  check_ranking(request, options);
  check_binding(request.map, request.bind);
  [[maybe_unused]] const Rules must_be_possible(request);
}

/// Which of the four parameters that `with_defaults` reads are set aside.
using SetAside = std::bitset<4>;

/// Adds to `options` the parameters that stand in for those that `given` lacks. A --map-by of only modifiers adds them
/// to the default.
Options with_defaults(Options options, const Options& given, SetAside aside) {
  const MapPolicy map = given_mapping(given);
  if (!aside[0] && given.rank_by.empty()) options.rank_by = ranking_policy.get();
  if (!aside[1] && given.bind_to.empty()) options.bind_to = binding_policy.get();
  if (!aside[2] && map.by == By::unset) options.map_by.insert(0, mapping_policy.get());
  const bool lists_cpus = !given.cpu_set.empty() || !parse_map_policy(options.map_by).cpu_list.empty();
  if (!aside[3] && !lists_cpus) options.cpu_set = cpu_list.get();
  return options;
}

/// A default that cannot go with the options is set aside, the least telling first.
void choose_policies(Request& request, const Options& options) {
  const auto works = [&](SetAside aside) {
    try {
      read_policies(request, with_defaults(options, options, aside));
      return true;
    } catch (const Error&) {
      return false;
    }
  };
  if (works({})) return;
  read_policies(request, with_defaults({}, options, {}));  // Defaults that are wrong by themselves are an error.
  for (unsigned aside = 1; aside < 1U << SetAside().size(); ++aside) {
    if (works(aside)) return;
  }
  read_policies(request, options);
}

std::vector<App> read_apps(const std::vector<AppOptions>& given) {
  std::vector<App> apps;
  long long total = 0;
  for (const AppOptions& options : given) {
    apps.emplace_back().count = options.count.empty() ? 0 : parse_count("-n", options.count, 0);
    // The first of a list such as "4,2" is the outer team. A bad value is for OpenMP to report.
    apps.back().threads = std::max(parse_integer<int>(split(options.omp_num_threads, ",").front()).value_or(1), 1);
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
  request.apps = read_apps(options.apps);
  check_oversubscription(options);
  choose_policies(request, options);
  // Open MPI 5 refuses a wider binding, which 4 allows. No default stands in the way of an option, though.
  request.may_bind_wider =
      options.bind_to.empty() || given_mapping(options).by == By::unset || names_old_object(options.bind_to);
  if (options.use_hwthread_cpus || hwthreads_as_cpus.get()) {
    request.slot_unit = Level::hwthread;
    if (!request.map.cpu) request.map.cpu = Level::hwthread;
  }

  const MapPolicy& map = request.map;
  request.has_policy = map.by != By::unset || map.cpus_per_rank != 0 || map.span || !map.cpu_list.empty() ||
                       request.rank.by != RankPolicy::By::unset || request.bind.to != To::unset ||
                       request.bind.overload.has_value();
  if (map.by != By::dist && dist_device.origin().source == Source::command_line && !dist_device.get().empty()) {
    request.warnings.push_back(format("parameter {} has no effect without --map-by dist", dist_device.name()));
  }
  allocate(request, options, options.default_hostfile.empty() ? default_hostfile.get() : options.default_hostfile);
  return request;
}

}  // namespace halyard::rmaps
