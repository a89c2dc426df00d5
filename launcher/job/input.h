#pragma once

#include <functional>
#include <string_view>

#include "launcher/event_loop.h"

namespace halyard::launcher {

/// Reads the launcher's standard input a piece at a time, each once every host that takes input has taken the last.
class InputReader : Pinned {
 public:
  /// `deliver` gets empty text at the end of the input.
  InputReader(EventLoop& loop, std::function<void(std::string_view)> deliver);

  /// Counts a host that takes input, before any has called `taken`.
  void add_taker() { busy_takers_ = ++takers_; }
  void taken(bool wants_more);

 private:
  void request() { watch_.enable(); }
  void read();

  const std::function<void(std::string_view)> deliver_;
  int takers_ = 0;
  int busy_takers_ = 0;
  DescriptorWatch watch_;
  Timer retry_timer_;
};

}  // namespace halyard::launcher
