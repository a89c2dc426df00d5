#include "launcher/mpirun/settings.h"

#include <algorithm>
#include <cstdlib>

#include "launcher/installation.h"
#include "launcher/mpirun/option_values.h"
#include "launcher/mpirun/report.h"
#include "runtime/error.h"
#include "runtime/param/files.h"
#include "runtime/param/settings.h"
#include "runtime/words.h"

namespace halyard::launcher {
namespace {

const Param<std::string> env_list{{
    .name = "mca_base_env_list",
    .help = "Variables for every rank, each NAME or NAME=VALUE as for mpirun's -x, with semicolons between",
}};
const Param<bool> report_bindings{{
    .name = "hwloc_base_report_bindings",
    .help = "The same as mpirun's --report-bindings",
}};
const Param<bool> display_map{{
    .name = "rmaps_base_display_map",
    .help = "The same as mpirun's --display-map",
    .synonyms = {"rmaps_base_display_devel_map"},
}};
const Param<bool> display_allocation{{
    .name = "orte_display_alloc",
    .help = "The same as mpirun's --display-allocation",
}};
const Param<bool> do_not_launch{{
    .name = "orte_do_not_launch",
    .help = "The same as mpirun's --do-not-launch",
}};
const Param<bool> tag_output{{
    .name = "orte_tag_output",
    .help = "The same as mpirun's --tag-output",
}};
const Param<bool> timestamp_output{{
    .name = "orte_timestamp_output",
    .help = "The same as mpirun's --timestamp-output",
}};
const Param<bool> xml_output{{
    .name = "orte_xml_output",
    .help = "The same as mpirun's --xml",
}};
const Param<bool> quiet{{
    .name = "orte_execute_quiet",
    .help = "The same as mpirun's --quiet",
}};

void apply_switches(Invocation& invocation) {
  invocation.displays.bindings |= report_bindings.get();
  invocation.displays.map |= display_map.get();
  invocation.displays.allocation |= display_allocation.get();
  if (do_not_launch.get()) invocation.purpose = Invocation::Purpose::place_only;
  LineStyle& style = invocation.job.output.style;
  style.tag |= tag_output.get();
  style.timestamp |= timestamp_output.get();
  style.xml |= xml_output.get();
  invocation.job.quiet |= quiet.get();
}

/// The exports that every program gets, in the order in which they are applied.
Words common_exports(const Invocation& invocation) {
  Words exports = invocation.exports;
  for (const std::string& item : invocation.apps[0].exports) {
    const auto has_item = [&](const AppContext& app) { return std::ranges::count(app.exports, item) > 0; };
    if (std::ranges::all_of(invocation.apps, has_item)) exports.push_back(item);
  }
  return exports;
}

std::vector<Setting> exported_settings(const Invocation& invocation) {
  Words exports = invocation.exports;
  for (const AppContext& app : invocation.apps) exports.insert(exports.end(), app.exports.begin(), app.exports.end());
  return settings_in(exports);
}

/// Exports are applied in order, so these yield to the ones already there.
void add_weaker_exports(Invocation& invocation, const Words& exports) {
  invocation.exports.insert(invocation.exports.begin(), exports.begin(), exports.end());
}

Words listed_exports() {
  Words exports;
  for (const std::string_view item : split(env_list.get(), ";")) {
    if (!item.empty()) add_export(exports, std::string(item));
  }
  return exports;
}

std::optional<std::chrono::seconds> timeout_from_environment() {
  const char* limit = std::getenv("MPIEXEC_TIMEOUT");
  if (limit == nullptr || *limit == 0) return std::nullopt;
  try {
    return parse_timeout(limit);
  } catch (const Error& error) {
    throw Error("MPIEXEC_TIMEOUT: {}", error.what());
  }
}

}  // namespace

void apply_settings(Invocation& invocation) {
  use_own_system_directory();
  for (const auto& [name, value] : invocation.parameters) set_from_command_line(name, value);
  for (const std::string& files : invocation.tune_files) add_weaker_exports(invocation, read_tune_files(files));
  set_from_exports(common_exports(invocation));
  add_weaker_exports(invocation, listed_exports());
  for (const std::string& warning : check_settings(exported_settings(invocation))) warn(warning);
  apply_switches(invocation);

  for (const auto& [name, value] : invocation.pmix_parameters) {
    check_parameter_name(name);
    invocation.exports.push_back("PMIX_MCA_" + name);
    ::setenv(invocation.exports.back().c_str(), value.c_str(), 1);
  }
  if (!invocation.job.timeout) invocation.job.timeout = timeout_from_environment();
}

}  // namespace halyard::launcher
