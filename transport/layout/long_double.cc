// Both formats have a sign, 15 bits of exponent and the same bias. They differ in the length of the fraction, and in
// that x87 spells out the bit before the point.

#include "transport/layout/long_double.h"

namespace halyard::layout {
namespace {

constexpr Bits128 bit(int position) { return Bits128{1} << position; }
constexpr Bits128 low_bits(Bits128 value, int count) { return value & (bit(count) - 1); }

constexpr int exponent_bits = 15;
constexpr int quad_fraction_bits = 112;
constexpr int x87_fraction_bits = 63;
constexpr int extra_bits = quad_fraction_bits - x87_fraction_bits;
constexpr int quad_sign = quad_fraction_bits + exponent_bits;
constexpr int x87_exponent = x87_fraction_bits + 1;
constexpr int x87_sign = x87_exponent + exponent_bits;
constexpr Bits128 quad_infinity = (bit(exponent_bits) - 1) << quad_fraction_bits;
constexpr Bits128 quad_nan = quad_infinity | bit(quad_fraction_bits - 1);

/// Exponent and fraction count up together, so a carry makes the next power of two, a normal number or infinity.
Bits128 shortened(Bits128 magnitude) {
  const Bits128 kept = magnitude >> extra_bits;
  // A NaN is made quiet, as by any conversion, which also keeps it from becoming infinity.
  if (magnitude > quad_infinity) return kept | (quad_nan >> extra_bits);
  return (magnitude + bit(extra_bits - 1) - 1 + (kept & 1)) >> extra_bits;
}

}  // namespace

Bits128 x87_to_quad(Bits128 x87) {
  const Bits128 sign = (x87 >> x87_sign & 1) << quad_sign;
  const Bits128 exponent = low_bits(x87 >> x87_exponent, exponent_bits);
  // A leading 1 with exponent 0 stands for exponent 1, which is where the shift puts it.
  if (exponent == 0) return sign | low_bits(x87, x87_exponent) << extra_bits;
  if ((x87 & bit(x87_fraction_bits)) == 0) return sign | quad_nan;
  return sign | exponent << quad_fraction_bits | low_bits(x87, x87_fraction_bits) << extra_bits;
}

Bits128 quad_to_x87(Bits128 quad) {
  const Bits128 magnitude = shortened(low_bits(quad, quad_sign));
  const Bits128 exponent = magnitude >> x87_fraction_bits;
  const Bits128 leading_bit = exponent != 0 ? bit(x87_fraction_bits) : 0;
  return (quad >> quad_sign) << x87_sign | exponent << x87_exponent | leading_bit |
         low_bits(magnitude, x87_fraction_bits);
}

}  // namespace halyard::layout
