#pragma once

// Rewrites numbers for a host of another representation. No size changes, so it is done in place.

#include "runtime/representation.h"
#include "transport/layout/buffer.h"
#include "transport/layout/signature.h"

namespace halyard::layout {

/// Of packed data in a job of unlike hosts. It loses nothing, and most hosts have it but for `long double`.
inline constexpr Representation canonical_representation{false, Representation::LongDouble::quad};

struct Conversion {
  Representation from;
  Representation to;

  bool changes_nothing() const { return from == to; }

  /// Whole elements of one kind.
  void apply(Basic basic, MutableBytes elements) const;
  /// A stream that repeats `signature`. An element that it ends inside is left alone.
  void apply(const Signature& signature, MutableBytes stream) const;
  /// The first `size` bytes of a buffer's stream. Untyped bytes stay as they are.
  void apply(const Buffer& buffer, std::size_t size) const;
  /// The same, for a stream that repeats `signature` whatever the buffer's type.
  void apply(const Signature& signature, const Buffer& buffer, std::size_t size) const;
};

}  // namespace halyard::layout
