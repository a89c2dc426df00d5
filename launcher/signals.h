#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "launcher/event_loop.h"

namespace halyard::launcher {

/// Turns signals into events. They are blocked from then on, so it must be made before any thread that would take them.
class SignalWatch : Pinned {
 public:
  SignalWatch(EventLoop& loop, const std::vector<int>& signals, std::function<void(int signal)> handler);

  /// Handles a signal that has come, without waiting for its turn in the loop.
  void handle_pending();

 private:
  Descriptor descriptor_;
  const std::function<void(int)> handler_;
  DescriptorWatch watch_;
};

/// Keeps signals from the calling thread and from those that it goes on to start.
void block_signals(const std::vector<int>& signals);

/// "signal 11 (SIGSEGV, Segmentation fault)"
std::string describe_signal(int signal);

/// Reads "SIGUSR1", "usr1" or "10".
int parse_signal(std::string_view name);

}  // namespace halyard::launcher
