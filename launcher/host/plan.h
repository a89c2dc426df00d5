#pragma once

#include <string>
#include <vector>

#include "launcher/command.h"

namespace halyard::launcher {

/// One of a job's programs. Paths are resolved on the host that runs it.
struct Program {
  Words command;
  std::string directory;         ///< Where its ranks start; absolute.
  std::string search_path;       ///< Folders, with colons between, to try before PATH.
  Words environment;             ///< NAME=value, on top of the host's own.
  int ranks = 0;                 ///< In the whole job.
  bool needs_directory = false;  ///< Otherwise a host that lacks the directory uses the home folder.
};

struct LocalRank {
  int rank = 0;
  int program = 0;
  std::vector<int> cpus;    ///< The kernel's numbers; empty for an unbound rank.
  std::string near_device;  ///< Empty unless the rank was placed near one.
  bool takes_input = false;
};

/// What all hosts are told alike.
struct JobPlan {
  std::string job_name;  ///< The PMIx namespace.
  int job_size = 0;
  int universe_size = 0;
  std::vector<Program> programs;
  std::string extra_prefix;  ///< Its bin and lib folders join the ranks' search paths.
  bool own_prefix = true;    ///< Whether Halyard's lib folder does.
  bool merge_stderr = false;
  bool whole_lines = true;
  bool hosts_are_alike = true;  ///< In how they write numbers.
};

/// One host's part of a job.
struct Share {
  std::string host_name;
  std::vector<LocalRank> ranks;  ///< Ascending; empty on a host that only passes messages on.
  int ranks_in_subtree = 0;      ///< Here, and on the hosts below this one.
};

/// All that a host needs to run its share of a job.
struct HostPlan : JobPlan, Share {};

}  // namespace halyard::launcher
