#pragma once

// Describes where a stream's bytes lie. Whichever way a description is put together, these functions bring it to the
// simplest form that they can find, in memory proportional to their arguments. Callers see to it that sizes, and the
// distance between any two bytes, fit 63 bits.

#include <cstdint>
#include <memory>
#include <span>

namespace halyard::layout {

class Shape;

struct Piece {
  std::int64_t offset = 0;  ///< Of the stream's first byte, which need not be the lowest.
  std::int64_t size = 0;
  /// Where the other bytes lie, from the first. Null exactly if they simply follow it.
  std::shared_ptr<const Shape> shape = nullptr;

  bool is_run() const { return shape == nullptr; }
  Piece moved_by(std::int64_t distance) const { return {offset + distance, size, shape}; }
};

/// `count` copies of `body`, each `stride` bytes after the last.
Piece repeat(const Piece& body, std::int64_t count, std::int64_t stride);

/// A repetition that starts at `offset`.
struct Block {
  const Piece* body;
  std::int64_t count;
  std::int64_t stride;
  std::int64_t offset;
};

Piece join(std::span<const Block> blocks);

}  // namespace halyard::layout
