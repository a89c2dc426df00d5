#include <algorithm>

#include "runtime/param/settings.h"
#include "runtime/param/value.h"
#include "runtime/text.h"
#include "runtime/words.h"

namespace halyard {
namespace {

/// Frameworks and components of Open MPI. One is foreign until Halyard has a parameter in it.
constexpr std::string_view open_mpi_parts =
    "accelerator allocator backtrace bml btl_ofi btl_openib btl_portals4 btl_smcuda btl_tcp btl_uct btl_ugni btl_usnic "
    "coll coll_adapt coll_basic coll_cuda coll_han coll_hcoll coll_libnbc coll_sm coll_sync coll_ucc common compress "
    "dl "
    "errmgr ess event fbtl fcoll filem fs grpcomm hook if io iof memchecker memory mpool mtl odls_default ompi oob op "
    "opal osc osc_pt2pt osc_rdma osc_sm osc_ucx oshmem part patcher plm pmix pml pml_base pml_cm pml_monitoring "
    "pml_ob1 "
    "pml_ucx ras rcache reachable regx rmaps_ppr rmaps_rank_file rml routed rtc schizo scoll sharedfp shmem smsc spml "
    "sshmem state topo vprotocol";

/// How the names start of Open MPI's other parameters, in the parts that Halyard has too.
constexpr std::string_view open_mpi_name_starts =
    "btl_openib_ "
    "btl_base_ btl_self_free_list btl_sm_backing_directory btl_sm_fbox_ btl_sm_flags btl_sm_free_list "
    "btl_sm_max_inline "
    "btl_tcp_bandwidth btl_tcp_endpoint_cache btl_tcp_exclusivity btl_tcp_flags btl_tcp_free_list btl_tcp_latency "
    "btl_tcp_links btl_tcp_min_rdma_ btl_tcp_progress_thread btl_tcp_rcvbuf btl_tcp_rdma_ btl_tcp_sndbuf btl_tcp_use_ "
    "btl_tcp_warn_ "
    "btl_sm_segment_size btl_sm_use_knem hwloc_base_bind_to_ hwloc_base_mem_ hwloc_base_topo_file hwloc_base_verbose "
    "coll_base_verbose coll_tuned_alltoall_intermediate_msg coll_tuned_alltoall_large_msg coll_tuned_alltoall_m "
    "coll_tuned_alltoall_small_msg coll_tuned_init_ coll_tuned_priority coll_tuned_verbose "
    "mca_base_component_ mca_base_env_list_delimiter mca_base_verbose mca_component_ mca_verbose mpi_abort_ "
    "mpi_add_procs_cutoff mpi_common_cuda mpi_cuda_support mpi_ft_ mpi_leave_pinned mpi_no_free_handles "
    "mpi_oversubscribe mpi_paffinity_alone mpi_param_check mpi_preconnect_ mpi_show_ mpi_spc_ mpi_warn_on_fork "
    "odls_base_verbose oob_base_ oob_tcp_ plm_base_ plm_rsh_ plm_ssh_ ras_base_ routed_base_ "
    "orte_ prte_ rmaps_base_by rmaps_base_cpus_per_ rmaps_base_inherit rmaps_base_n_per "
    "rmaps_base_pernode rmaps_base_verbose";

/// Halyard's transports have names from among these.
constexpr std::string_view open_mpi_transports = "self sm tcp openib smcuda ofi uct usnic ugni portals4";

/// Takes a name that no parameter has. It is foreign if it selects among a part's components, or belongs to a part
/// of which no parameter is linked in; otherwise it is more likely a slip.
bool is_foreign(std::string_view name) {
  const auto has_name = [&](std::string_view part) {
    const std::string prefix = std::string(part) + "_";
    const auto is_in_part = [&](const Parameter* known) { return known->name().starts_with(prefix); };
    return name == part || (name.starts_with(prefix) && std::ranges::none_of(all_parameters(), is_in_part));
  };
  return std::ranges::any_of(split(open_mpi_parts, " "), has_name) ||
         std::ranges::any_of(split(open_mpi_name_starts, " "), [&](auto start) { return name.starts_with(start); });
}

/// Leaving out or turning off what is not there, or asking for the one matching engine that is, needs no word.
bool holds_anyway(const Setting& setting) {
  return setting.value.starts_with('^') || means_off(setting.value) ||
         (setting.name == "pml" && setting.value == "ob1");
}

std::string_view nearest_name(std::string_view name) {
  std::vector<std::string_view> names;
  for (const Parameter* parameter : all_parameters()) {
    names.push_back(parameter->name());
    names.insert(names.end(), parameter->description().synonyms.begin(), parameter->description().synonyms.end());
  }
  std::ranges::sort(names);
  return nearest(name, names);
}

std::string warning_of_name(const Setting& setting) {
  // Short names, such as pml and btl, are all close to each other.
  const std::size_t edits_in_a_slip = std::min<std::size_t>(setting.name.size() / 6, 2);
  const std::string where = setting.origin.place.empty() ? "" : format(" ({})", setting.origin.place);
  const std::string_view known = nearest_name(setting.name);
  if (!is_foreign(setting.name) || edit_distance(setting.name, known) <= edits_in_a_slip) {
    return format("unknown parameter {}{} has no effect; the nearest known one is {}", setting.name, where, known);
  }
  if (holds_anyway(setting)) return "";
  return format("parameter {}{} has no effect: it steers a part of Open MPI that Halyard does not have", setting.name,
                where);
}

std::string warning_of_transports(const Selection& selection) {
  const std::vector<std::string_view> known = split(open_mpi_transports, " ");
  for (const std::string& name : selection.names()) {
    if (std::ranges::find(known, name) != known.end()) continue;
    return format("parameter btl names {}, which is no transport; the nearest is {}", name, nearest(name, known));
  }
  return "";
}

/// Empty if there is nothing to say. Throws if the value is bad.
std::string warning_of(const Setting& setting) {
  const Parameter* parameter = find_parameter(setting.name);
  if (!parameter) return warning_of_name(setting);
  const Parameter::Value value = parse_value(parameter->description(), setting.value, setting.origin);
  return parameter->name() == "btl" ? warning_of_transports(Selection(value.text)) : "";
}

}  // namespace

std::vector<std::string> check_settings(const std::vector<Setting>& for_some_ranks) {
  load_parameters();
  std::vector<std::string> warnings;
  for (const std::vector<Setting>* settings : {&explicit_settings(), &for_some_ranks}) {
    for (const Setting& setting : *settings) {
      std::string warning = warning_of(setting);
      if (!warning.empty() && std::ranges::count(warnings, warning) == 0) warnings.push_back(std::move(warning));
    }
  }
  return warnings;
}

}  // namespace halyard
