#pragma once

// The innermost loops. A move copies the same few bytes of many records, so that choosing how to copy them is paid for
// once and not for each record. No loop reads or writes a byte that is not part of the stream.

#include <array>
#include <cstddef>
#include <cstring>
#include <optional>
#include <vector>

#include "transport/layout/piece.h"

namespace halyard::layout {

enum class Direction { pack, unpack };
enum class Spacing { strided, indexed };

struct Records {
  std::byte* memory;
  std::int64_t stride;          ///< If strided.
  const std::int64_t* offsets;  ///< If indexed; from `memory`.
  std::byte* stream;
  std::int64_t size;  ///< Of each, in the stream.
  std::int64_t count;
};

struct Move {
  using Loop = void (*)(const Move& move, const Records& records);

  std::int64_t memory_offset;
  std::int64_t stream_offset;
  std::size_t size;
  /// If the move takes several fields at once: which of the 64 bytes at `memory_offset`. Otherwise 0.
  std::uint64_t mask;
  std::array<Loop, 2> loops;

  void apply(Direction direction, const Records& records) const {
    loops[static_cast<std::size_t>(direction)](*this, records);
  }
};

/// The moves that copy a record made of these runs.
std::vector<Move> plan_moves(std::span<const Piece> fields, Spacing spacing);

/// One move for several records that lie close together.
struct Bundle {
  Move move;
  std::int64_t count;
};
std::optional<Bundle> plan_bundle(std::span<const Piece> fields, std::int64_t stride);

/// Copies from `Width` to twice as many bytes, as two moves that may overlap.
template <std::size_t Width>
[[gnu::always_inline]] inline void copy_ends(std::byte* to, const std::byte* from, std::size_t size) {
  std::memcpy(to, from, Width);
  std::memcpy(to + size - Width, from + size - Width, Width);
}

/// Copies one run, of at least one byte, with no call if it is short.
[[gnu::always_inline]] inline void copy_run(Direction direction, std::byte* memory, std::byte* stream,
                                            std::size_t size) {
  std::byte* to = direction == Direction::pack ? stream : memory;
  const std::byte* from = direction == Direction::pack ? memory : stream;
  if (size > 64) {
    std::memcpy(to, from, size);
  } else if (size > 32) {
    copy_ends<32>(to, from, size);
  } else if (size > 16) {
    copy_ends<16>(to, from, size);
  } else if (size >= 8) {
    copy_ends<8>(to, from, size);
  } else if (size >= 4) {
    copy_ends<4>(to, from, size);
  } else {
    to[size / 2] = from[size / 2];
    copy_ends<1>(to, from, size);
  }
}

}  // namespace halyard::layout
