#pragma once

// The two 16-byte formats of `long double`, as bits, so that any host can work on either.

namespace halyard::layout {

using Bits128 = unsigned __int128;

/// Exact. Encodings that x87 processors refuse become NaNs.
Bits128 x87_to_quad(Bits128 x87);
/// Rounds to the nearest, ties to even. The 6 bytes of padding become zeros.
Bits128 quad_to_x87(Bits128 quad);

}  // namespace halyard::layout
