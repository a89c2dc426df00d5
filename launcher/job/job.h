#pragma once

#include <chrono>
#include <csignal>
#include <optional>
#include <vector>

#include "launcher/host/plan.h"
#include "launcher/job/output.h"

namespace halyard::launcher {

struct JobOptions {
  OutputOptions output;
  std::optional<std::chrono::seconds> timeout;  ///< 0 also means none.
  bool report_state_on_timeout = false;
  std::vector<int> forwarded_signals{SIGUSR1, SIGUSR2};
  bool quiet = false;
};

/// Runs a job to its end, leaving no process, and returns its exit status.
int run_job(const HostPlan& plan, const JobOptions& options);

}  // namespace halyard::launcher
