#pragma once

#include <sys/types.h>

#include <unordered_map>

#include "launcher/host/events.h"
#include "launcher/signals.h"

namespace halyard::launcher {

/// Waits for all of this process's children, and for their orphans. It must be made before any thread.
class Reaper : Pinned {
 public:
  /// `reaped` is called after any process has been waited for, expected or not.
  Reaper(EventLoop& loop, Action reaped);

  /// `exited` must stay callable for as long as the loop runs.
  void expect(pid_t child, std::function<void(Exit)> exited) { expected_[child] = std::move(exited); }

 private:
  void reap();

  const Action reaped_;
  SignalWatch watch_;
  std::unordered_map<pid_t, std::function<void(Exit)>> expected_;
};

}  // namespace halyard::launcher
