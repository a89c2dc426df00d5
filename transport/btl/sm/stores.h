#pragma once

// Ways to write a payload into a ring. They differ up to threefold, and which wins depends on whether the two cores
// share a cache.

#include <cstdint>
#include <optional>

#include "transport/btl/btl.h"

namespace halyard::btl::sm {

enum class Stores : std::uint8_t {
  /// The processor's block move, which on recent ones overwrites a line without first fetching it from the reader.
  block,
  /// Vector stores through the cache.
  cached,
  /// Non-temporal stores, which go to memory.
  streaming,
};

#if defined(__x86_64__)
inline constexpr int kinds_of_stores = 3;
#else
inline constexpr int kinds_of_stores = 1;
#endif

/// What the user has asked for in place of measuring.
std::optional<Stores> forced_stores();

/// `to` begins a cache line, and the payload is at least that long. A release store after the call publishes the bytes.
void store_payload(Stores stores, const Payload& payload, std::byte* to);

}  // namespace halyard::btl::sm
