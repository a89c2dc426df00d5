#pragma once

// MPI's portable format: big-endian, IEEE quad for `long double`, 4 bytes for `long` and 2 for `wchar_t`.

#include <optional>
#include <string>

#include "transport/layout/buffer.h"

namespace halyard::layout {

/// The buffer must be typed, and the other side as long as `Signature::external_bytes` makes its elements.
/// Packing returns the first integer that is too large for its external size, if any.
[[nodiscard]] std::optional<std::string> pack_external(const Buffer& from, MutableBytes to);
void unpack_external(Bytes from, const Buffer& to);

}  // namespace halyard::layout
