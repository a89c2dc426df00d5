#pragma once

// What marks off fragments and puts on a connection.

#include <cstdint>

#include "runtime/little_endian.h"

namespace halyard::btl::tcp {

struct Frame {
  /// In place of a header's size.
  static constexpr std::size_t put = 127;

  std::size_t header_size;
  std::size_t payload_size;  ///< Below 16 MiB.
  bool is_in_burst;          ///< Its sender's kernel holds more back until this is acknowledged.
};

/// Damage here would lose the place in the stream, which no checksum above could mend. So it is written three times,
/// and each bit is read by majority.
class FrameHeader {
 public:
  FrameHeader() = default;
  explicit FrameHeader(const Frame& frame) {
    copies_.fill(
        static_cast<std::uint32_t>(frame.payload_size << 8U | (frame.is_in_burst ? 128U : 0U) | frame.header_size));
  }

  Frame decode() const {
    const std::uint32_t word = (copies_[0] & copies_[1]) | (copies_[0] & copies_[2]) | (copies_[1] & copies_[2]);
    return {word & 127U, word >> 8U, (word & 128U) != 0};
  }

 private:
  std::array<LittleEndian<std::uint32_t>, 3> copies_;
};

struct PutTarget {
  LittleEndian<std::uint64_t> key;
  LittleEndian<std::uint64_t> offset;
  LittleEndian<std::uint64_t> size;
};

/// The put's bytes follow.
struct PutFrame {
  FrameHeader header;
  PutTarget target;
};

}  // namespace halyard::btl::tcp
