#pragma once

#include <functional>
#include <string_view>

#include "launcher/event_loop.h"

namespace halyard::launcher {

/// Reads the launcher's standard input, a piece at a time and only on request.
class InputReader : Pinned {
 public:
  /// `deliver` gets empty text at the end of the input.
  InputReader(EventLoop& loop, std::function<void(std::string_view)> deliver);

  void request() { watch_.enable(); }

 private:
  void read();

  const std::function<void(std::string_view)> deliver_;
  DescriptorWatch watch_;
  Timer retry_timer_;
};

}  // namespace halyard::launcher
