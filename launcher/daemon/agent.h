#pragma once

#include <optional>

#include "launcher/host/pipes.h"
#include "launcher/host/process.h"
#include "launcher/messages.h"
#include "launcher/reaper.h"

namespace halyard::launcher {

/// A running ssh or srun. It carries the daemon's ticket there and any complaints back, and nothing else: once the
/// daemon has called in, the job does not depend on it.
class Agent : Pinned {
 public:
  Agent(EventLoop& loop, Reaper& reaper, const RunAgent& order, const Ticket& ticket,
        std::function<void(AgentEnded)> ended);

  bool is_running() const { return is_running_; }
  void terminate();

 private:
  void remember(std::string_view text);

  std::string last_output_;
  std::unique_ptr<OutputPipe> output_;
  std::unique_ptr<Process> process_;
  bool is_running_ = true;
};

}  // namespace halyard::launcher
