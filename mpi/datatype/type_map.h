#pragma once

// The standard's type maps, and its rules for their bounds. Whatever would exceed 64 bits is an error here.

#include <optional>

#include "mpi/api/types.h"
#include "transport/layout/piece.h"
#include "transport/layout/signature.h"

namespace halyard::mpi {

/// What a predefined operation combines.
struct Operand {
  /// What follows the value. An `int` is `aligned` as in a C structure, or `packed` as in a message.
  enum class Index : std::uint8_t { none, packed_int, aligned_int, same_as_value };

  layout::Basic value;
  Index index = Index::none;

  bool operator==(const Operand&) const = default;
};

struct Bounds {
  Count lower = 0;
  Count upper = 0;
};

struct TypeMap {
  layout::Piece piece;
  layout::Signature signature;
  Bounds bounds;
  Bounds true_bounds;
  /// Bounds that were set by hand are never padded, and override those of plain neighbours in a structure.
  bool is_resized = false;
  Count alignment = 1;
  /// If the stream is one operand over and over.
  std::optional<Operand> operand;

  Count size() const { return piece.size; }
  Count extent() const { return bounds.upper - bounds.lower; }
};

/// `count` copies of a type map, from `offset` on and `stride` bytes apart.
struct Member {
  const TypeMap* map;
  Count count;
  Count stride;
  Count offset;
};

TypeMap basic_map(layout::Basic basic);
TypeMap join(std::span<const Member> members);
TypeMap repeat(const TypeMap& map, Count count, Count stride, Count offset = 0);
TypeMap resize(TypeMap map, Count lower_bound, Count extent);

/// The distance in bytes that `count` elements of `map` cover.
Count extents(const TypeMap& map, Count count);

}  // namespace halyard::mpi
