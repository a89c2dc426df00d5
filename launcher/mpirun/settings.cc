#include "launcher/mpirun/settings.h"

#include <cstdlib>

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
  for (const auto& [name, value] : invocation.parameters) set_from_command_line(name, value);
  for (const std::string& files : invocation.tune_files) add_weaker_exports(invocation, read_tune_files(files));
  for (const std::string& warning : check_settings()) warn(warning);
  add_weaker_exports(invocation, listed_exports());

  for (const auto& [name, value] : invocation.pmix_parameters) {
    check_parameter_name(name);
    invocation.exports.push_back("PMIX_MCA_" + name);
    ::setenv(invocation.exports.back().c_str(), value.c_str(), 1);
  }
  if (!invocation.job.timeout) invocation.job.timeout = timeout_from_environment();
}

}  // namespace halyard::launcher
