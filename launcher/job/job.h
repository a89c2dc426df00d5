#pragma once

#include <chrono>
#include <csignal>
#include <optional>
#include <vector>

#include "launcher/job/output.h"
#include "launcher/job/planner.h"

namespace halyard::launcher {

struct JobOptions {
  OutputOptions output;
  std::optional<std::chrono::seconds> timeout;  ///< 0 also means none.
  bool report_state_on_timeout = false;
  std::vector<int> forwarded_signals{SIGUSR1, SIGUSR2};
  bool quiet = false;
};

/// Runs a job to its end, leaving no process, and returns its exit status.
int run_job(Planner& planner, const JobOptions& options);

}  // namespace halyard::launcher
