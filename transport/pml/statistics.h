#pragma once

#include <cstdint>
#include <string_view>

namespace halyard::pml {

struct Sent {
  std::uint64_t messages = 0;
  std::uint64_t bytes = 0;  ///< Of payload.

  void operator+=(const Sent& more) {
    messages += more.messages;
    bytes += more.bytes;
  }
};

/// What this process has sent by the BTL of that name since `start`. Nothing before that, or after `stop`.
Sent sent_by(std::string_view transport);

}  // namespace halyard::pml
