#pragma once

#include <bit>
#include <cfloat>
#include <cstdint>

namespace halyard {

/// How a host writes numbers. Every type has the same size on all hosts that Halyard builds for. Two single bytes, so
/// it crosses hosts as it is.
struct Representation {
  enum class LongDouble : std::uint8_t { x87, quad };

  bool is_big_endian;
  LongDouble long_double;

  bool operator==(const Representation&) const = default;
};

inline constexpr Representation native_representation{
    std::endian::native == std::endian::big,
    LDBL_MANT_DIG == 64 ? Representation::LongDouble::x87 : Representation::LongDouble::quad};

}  // namespace halyard
