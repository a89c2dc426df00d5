#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace halyard::pml {

struct Sent {
  std::uint64_t messages = 0;
  std::uint64_t bytes = 0;  ///< Of payload.

  void operator+=(const Sent& more) {
    messages += more.messages;
    bytes += more.bytes;
  }
};

/// Of every BTL that is linked in, whether in use or not.
std::vector<std::string_view> transport_names();

/// What this process has sent by the BTL of that name since `start`. Nothing before that, or after `stop`.
Sent sent_by(std::string_view transport);

}  // namespace halyard::pml
