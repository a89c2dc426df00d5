#include "transport/layout/conversion.h"

#include <gtest/gtest.h>

#include <cmath>
#include <numeric>
#include <random>

#include "transport/layout/layout.h"
#include "transport/layout/long_double.h"
#include "transport/layout/sketch.h"

namespace halyard::layout {
namespace {

using Memory = std::vector<std::uint8_t>;

constexpr Representation x86{false, Representation::LongDouble::x87};
constexpr Representation s390x{true, Representation::LongDouble::quad};

constexpr Bits128 bits(std::uint64_t high, std::uint64_t low) { return Bits128{high} << 64 | low; }
constexpr std::uint64_t top = 1ULL << 63;

Memory counting(std::size_t size) {
  Memory bytes(size);
  std::iota(bytes.begin(), bytes.end(), 0);
  return bytes;
}

MutableBytes view(Memory& memory) { return std::as_writable_bytes(std::span(memory)); }

TEST(LongDouble, ExactValuesGoBothWays) {
  const std::pair<Bits128, Bits128> cases[] = {
      {bits(0, 0), bits(0, 0)},
      {bits(0x8000, 0), bits(top, 0)},
      {bits(0x3fff, top), bits(0x3fff'0000'0000'0000, 0)},                         // 1
      {bits(0xc000, top | top >> 1), bits(0xc000'8000'0000'0000, 0)},              // -3
      {bits(0, 1), bits(0, 1ULL << 49)},                                           // The least subnormal.
      {bits(1, top), bits(0x0001'0000'0000'0000, 0)},                              // The least normal.
      {bits(0x7ffe, ~0ULL), bits(0x7ffe'ffff'ffff'ffff, 0xfffe'0000'0000'0000)},   // The greatest.
      {bits(0xffff, top), bits(0xffff'0000'0000'0000, 0)},                         // Minus infinity.
      {bits(0x7fff, top | top >> 1 | 5), bits(0x7fff'8000'0000'0000, 5ULL << 49)}  // A NaN with a payload.
  };
  for (const auto& [x87, quad] : cases) {
    EXPECT_EQ(x87_to_quad(x87 | bits(0xdead'0000, 0)), quad);
    EXPECT_EQ(quad_to_x87(quad), x87);
  }
}

TEST(LongDouble, RoundsToTheNearestAndTiesToEven) {
  constexpr std::uint64_t one = 0x3fff'0000'0000'0000;
  constexpr std::uint64_t half = 1ULL << 48;
  EXPECT_EQ(quad_to_x87(bits(one, half)), bits(0x3fff, top));
  EXPECT_EQ(quad_to_x87(bits(one, half + 1)), bits(0x3fff, top + 1));
  EXPECT_EQ(quad_to_x87(bits(one, 3 * half)), bits(0x3fff, top + 2));
  EXPECT_EQ(quad_to_x87(bits(one - 1, ~0ULL)), bits(0x3fff, top));
  EXPECT_EQ(quad_to_x87(bits(top, half)), bits(0x8000, 0));
  EXPECT_EQ(quad_to_x87(bits(0x0000'ffff'ffff'ffff, ~0ULL)), bits(1, top));
  EXPECT_EQ(quad_to_x87(bits(0x7ffe'ffff'ffff'ffff, ~0ULL)), bits(0x7fff, top));
  EXPECT_EQ(quad_to_x87(bits(0x7fff'0000'0000'0000, 1)), bits(0x7fff, top | top >> 1));
}

TEST(LongDouble, OddEncodingsMeanWhatTheyDoToTheProcessor) {
  EXPECT_EQ(x87_to_quad(bits(0, top)), x87_to_quad(bits(1, top)));
  for (const Bits128 invalid : {bits(0x3fff, 1), bits(0x7fff, 0)}) {
    EXPECT_EQ(x87_to_quad(invalid), bits(0x7fff'8000'0000'0000, 0));
  }
}

#if LDBL_MANT_DIG == 64
TEST(LongDouble, AgreesWithTheCompiler) {
  std::mt19937_64 random(1);
  constexpr std::uint64_t exponents[] = {0, 1, 0x3fff, 0x7ffe};
  for (int round = 0; round < 100'000; ++round) {
    const std::uint64_t sign_and_fraction = (random() | (round % 3 == 0 ? ~top : 0)) & 0x8000'ffff'ffff'ffff;
    const Bits128 quad = bits(sign_and_fraction | exponents[round % 4] << 48, random() << (random() % 64));
    const auto narrow = static_cast<long double>(std::bit_cast<Quad>(quad));
    Bits128 x87 = 0;
    std::memcpy(&x87, &narrow, 10);
    ASSERT_EQ(quad_to_x87(quad), x87);
    ASSERT_EQ(x87_to_quad(x87), std::bit_cast<Bits128>(static_cast<Quad>(narrow)));
  }
}
#endif

const Signature record =
    Signature::join({Signature(Basic::character), Signature(Basic::int16), Signature(Basic::complex_float32)});

TEST(Conversion, TurnsEachWordAndLeavesAnIncompleteOne) {
  Memory stream = counting(17);
  Conversion{x86, s390x}.apply(record, view(stream));
  EXPECT_EQ(stream, (Memory{0, 2, 1, 6, 5, 4, 3, 10, 9, 8, 7, 11, 13, 12, 14, 15, 16}));
}

TEST(Conversion, ChangesOnlyLongDoublesBetweenLittleEndianHosts) {
  Memory stream{1, 2, 0, 0, 0, 0, 0, 0, 0, 0x80, 0xff, 0x3f, 9, 9, 9, 9, 9, 9};
  Conversion{x86, canonical_representation}.apply(
      Signature::join({Signature(Basic::int16), Signature(Basic::long_double)}), view(stream));
  EXPECT_EQ(stream, (Memory{1, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0x3f}));
}

TEST(Conversion, TreatsAScatteredBufferAsItsStream) {
  const Layout spaced({0, record.bytes()}, 16, record);
  constexpr std::size_t count = 5000;
  Memory memory = counting(16 * count);
  const Buffer buffer{view(memory).data(), count * record.bytes(), &spaced, Buffer::Kind::scattered};
  Memory expected = memory;
  for (std::size_t index = 0; index < count - 1; ++index) {
    Conversion{x86, s390x}.apply(record, view(expected).subspan(16 * index, record.bytes()));
  }
  Conversion{x86, s390x}.apply(buffer, buffer.size - record.bytes());
  EXPECT_EQ(memory, expected);
}

bool receive_as_packed(const Signature& sent, Representation sender, Memory& stream) {
  const Layout packed({0, 1}, 1, Signature(Basic::packed));
  return Sketch(sent, sender).convert(sender, {view(stream).data(), stream.size(), &packed}, stream.size());
}

TEST(Sketch, MakesTypedBytesCanonical) {
  Memory stream = counting(22);
  Memory expected = stream;
  EXPECT_TRUE(receive_as_packed(Signature(Basic::packed), s390x, stream));
  EXPECT_TRUE(receive_as_packed(record, x86, stream));
  EXPECT_EQ(stream, expected);
  Conversion{s390x, canonical_representation}.apply(record, view(expected));
  EXPECT_TRUE(receive_as_packed(record.times(2), s390x, stream));
  EXPECT_EQ(stream, expected);
}

TEST(Sketch, AdmitsWhatItCannotDescribe) {
  const Signature intricate = Signature::join({record.times(Sketch::most_runs), Signature(Basic::int64)});
  Memory stream = counting(intricate.bytes());
  EXPECT_FALSE(receive_as_packed(intricate, s390x, stream));
  EXPECT_TRUE(receive_as_packed(intricate, x86, stream));
}

}  // namespace
}  // namespace halyard::layout
