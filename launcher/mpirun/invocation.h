#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "launcher/command.h"
#include "launcher/job/job.h"
#include "rmaps/options.h"

namespace halyard::launcher {

/// One program and the options before it: what stands between two colons, or on one line of an appfile.
struct AppContext {
  rmaps::AppOptions placement;
  Words command;
  std::string directory;
  std::string search_path;
  Words exports;  ///< Each NAME or NAME=value.
};

struct Displays {
  bool allocation = false;
  bool topology = false;
  bool map = false;
  bool map_as_json = false;
  bool bindings = false;

  bool any() const { return allocation || topology || map || map_as_json || bindings; }
};

/// All that mpirun's command line asks for.
struct Invocation {
  enum class Purpose { run, place_only, help, version };

  Purpose purpose = Purpose::run;
  std::vector<AppContext> apps;  ///< While options are being read, the last is the one they belong to.
  std::string option;            ///< The one being read, with its values, as it was typed.
  std::string appfile;
  rmaps::Options placement;  ///< Less `apps`.
  Displays displays;
  Words exports;  ///< For every program.
  std::vector<std::pair<std::string, std::string>> parameters;
  std::vector<std::pair<std::string, std::string>> pmix_parameters;
  Words tune_files;
  std::string prefix;
  bool own_prefix = true;
  std::string stdin_target;
  std::string report_pid;
  bool merge_stderr = false;
  bool raw_output = false;
  JobOptions job;
};

}  // namespace halyard::launcher
