#pragma once

// What a route puts before the PML's own header on a network.

#include <array>
#include <cstdint>

#include "runtime/bytes.h"
#include "runtime/little_endian.h"

namespace halyard::pml::network {

/// Each has its own sequence numbers. `ordered` fragments are delivered in order. `bulk` ones say where they belong and
/// are delivered as they come, so that a slow rail holds up no message.
enum Stream : std::uint8_t { ordered, bulk };
inline constexpr std::array<Stream, 2> streams = {ordered, bulk};

/// A bit for each rail of a route.
using RailMask = std::uint16_t;

struct LinkHeader {
  enum Flag : std::uint8_t {
    is_bare = 1,       ///< It has no number, and nothing follows.
    is_kept = 2,       ///< Its sender keeps a copy until it is acknowledged.
    wants_ack = 4,     ///< At once.
    wants_repair = 8,  ///< Asks for the oldest unacknowledged fragments again.
  };

  std::uint8_t flags;
  Stream stream;
  /// Those that the sender has closed. The receiver closes them before it acts on the fragment, so nothing that was
  /// under way on a dead rail can turn up after its replacement.
  LittleEndian<RailMask> lost_rails;
  LittleEndian<std::uint32_t> sequence;
  /// By stream: the sender has all fragments below this number.
  std::array<LittleEndian<std::uint32_t>, streams.size()> acknowledged;
};

/// Under pml_checksum it ends the headers, and covers them and the payload.
using Checksum = LittleEndian<std::uint64_t>;

std::uint64_t checksum_of(Bytes headers, Bytes payload);

/// The number with these low bits that is nearest to `near`.
constexpr std::uint64_t widen(std::uint32_t low_bits, std::uint64_t near) {
  return near + static_cast<std::int32_t>(low_bits - static_cast<std::uint32_t>(near));
}

}  // namespace halyard::pml::network
