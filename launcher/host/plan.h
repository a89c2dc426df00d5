#pragma once

#include <string>
#include <vector>

#include "launcher/command.h"

namespace halyard::launcher {

/// One of a job's programs. Paths are resolved on the host that runs it.
struct Program {
  Words command;
  std::string directory;    ///< Where its ranks start; absolute.
  std::string search_path;  ///< Folders, with colons between, to try before PATH.
  Words environment;        ///< NAME=value, on top of the host's own.
  int ranks = 0;            ///< In the whole job.
};

struct LocalRank {
  int rank = 0;
  int program = 0;
  std::vector<int> cpus;    ///< The kernel's numbers; empty for an unbound rank.
  std::string near_device;  ///< Empty unless the rank was placed near one.
  bool takes_input = false;
};

/// All that a host needs to run its share of a job: plain data, which can be sent to it.
struct HostPlan {
  std::string job_name;  ///< The PMIx namespace.
  std::string host_name;
  int job_size = 0;
  int universe_size = 0;
  std::vector<Program> programs;
  std::vector<LocalRank> ranks;  ///< Ascending.
  std::string extra_prefix;      ///< Its bin and lib folders join the ranks' search paths.
  bool own_prefix = true;        ///< Whether Halyard's lib folder does.
  bool merge_stderr = false;
  bool whole_lines = true;
};

}  // namespace halyard::launcher
