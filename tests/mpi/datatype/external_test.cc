#include <complex>
#include <numeric>

#include "tests/mpi/datatype/random_type.h"
#include "tests/mpi/datatype/support.h"

namespace halyard::test {
namespace {

using Packed = std::vector<unsigned char>;
constexpr const char* external32 = "external32";

MPI_Aint external_size(int count, MPI_Datatype type) {
  MPI_Aint size = 0;
  MPI_Pack_external_size(external32, count, type, &size);
  return size;
}

Packed packed(const void* data, int count, MPI_Datatype type) {
  Packed bytes(external_size(count, type));
  MPI_Aint position = 0;
  MPI_Pack_external(external32, data, count, type, bytes.data(), std::ssize(bytes), &position);
  EXPECT_EQ(position, std::ssize(bytes));
  return bytes;
}

void unpack(const Packed& bytes, void* data, int count, MPI_Datatype type) {
  MPI_Count position = 0;
  MPI_Unpack_external_c(external32, bytes.data(), std::ssize(bytes), &position, data, count, type);
  EXPECT_EQ(position, std::ssize(bytes));
}

template <class T>
void expect_form(MPI_Datatype type, T value, const Packed& bytes) {
  EXPECT_EQ(packed(&value, 1, type), bytes) << name_of(type);
  T copy{};
  unpack(bytes, &copy, 1, type);
  EXPECT_TRUE(copy == value) << name_of(type);
}

TEST(External32, HasTheStandardsSizes) {
  const std::pair<int, std::vector<MPI_Datatype>> sizes[] = {
      {1, {MPI_PACKED, MPI_BYTE, MPI_CHAR, MPI_UNSIGNED_CHAR, MPI_C_BOOL, MPI_CXX_BOOL, MPI_CHARACTER, MPI_INTEGER1}},
      {2, {MPI_WCHAR, MPI_SHORT, MPI_UNSIGNED_SHORT, MPI_INT16_T, MPI_INTEGER2, MPI_REAL2}},
      {4, {MPI_INT, MPI_LONG, MPI_UNSIGNED_LONG, MPI_FLOAT, MPI_LOGICAL, MPI_INTEGER, MPI_REAL, MPI_COMPLEX4}},
      {8, {MPI_LONG_LONG, MPI_UINT64_T, MPI_AINT, MPI_COUNT, MPI_OFFSET, MPI_DOUBLE, MPI_C_COMPLEX, MPI_LONG_INT}},
      {16, {MPI_LONG_DOUBLE, MPI_C_DOUBLE_COMPLEX, MPI_INTEGER16, MPI_REAL16}},
      {32, {MPI_C_LONG_DOUBLE_COMPLEX, MPI_COMPLEX32}}};
  for (const auto& [size, types] : sizes) {
    for (MPI_Datatype type : types) EXPECT_EQ(external_size(3, type), 3 * size) << name_of(type);
  }
  MPI_Count large = 0;
  MPI_Pack_external_size_c(external32, MPI_Count{1} << 40, MPI_LONG, &large);
  EXPECT_EQ(large, MPI_Count{4} << 40);
}

TEST(External32, IsBigEndianIeee) {
  expect_form<short>(MPI_SHORT, -2, {0xff, 0xfe});
  expect_form(MPI_INT, 0x01020304, {1, 2, 3, 4});
  expect_form(MPI_LONG, -2L, {0xff, 0xff, 0xff, 0xfe});
  expect_form(MPI_UNSIGNED_LONG, 0xfffffffeUL, {0xff, 0xff, 0xff, 0xfe});
  expect_form(MPI_LONG_LONG, 0x0102030405060708LL, {1, 2, 3, 4, 5, 6, 7, 8});
  expect_form(MPI_WCHAR, L'\uff21', {0xff, 0x21});
  expect_form(MPI_C_BOOL, true, {1});
  expect_form(MPI_DOUBLE, -1.5, {0xbf, 0xf8, 0, 0, 0, 0, 0, 0});
  expect_form(MPI_C_COMPLEX, std::complex(1.0F, -2.0F), {0x3f, 0x80, 0, 0, 0xc0, 0, 0, 0});
  expect_form(MPI_LONG_DOUBLE, 1.5L + 0x1p-63L, {0x3f, 0xff, 0x80, 0, 0, 0, 0, 0, 0, 2, 0, 0, 0, 0, 0, 0});
  expect_form(MPI_LONG_INT, std::pair(-1L, 2), {0xff, 0xff, 0xff, 0xff, 0, 0, 0, 2});
}

TEST(External32, NarrowsAndWidensLongArraysWithGaps) {
  constexpr int count = 3000;
  std::vector<long> values(2 * count);
  std::iota(values.begin(), values.end(), -count);
  Type every_other;
  MPI_Type_vector(count, 1, 2, MPI_LONG, every_other.out());
  const Packed bytes = packed(values.data(), 1, every_other.committed());

  std::vector<int> as_ints(count);
  std::vector<long> copy(values.size(), 7);
  unpack(bytes, as_ints.data(), count, MPI_INT);
  unpack(bytes, copy.data(), 1, every_other);
  for (std::size_t index = 0; index < values.size(); index += 2) {
    ASSERT_EQ(std::tuple(as_ints[index / 2], copy[index], copy[index + 1]),
              std::tuple(values[index], values[index], 7));
  }
}

TEST(External32, TurnsTheWordsOfAnyDatatype) {
  for (int seed = 0; seed < 300; ++seed) {
    std::mt19937_64 random(seed);
    const RandomType type(random);
    const auto [size, origin, stream] = type.place(2, std::endian::big);
    Packed source(size);
    for (auto& byte : source) byte = static_cast<unsigned char>(random());
    Packed expected;
    Packed expected_copy(size);
    for (const std::size_t index : stream) expected.push_back(expected_copy[index] = source[index]);

    ASSERT_EQ(packed(&source[origin], 2, type.handle()), expected) << type.description();
    Packed copy(size);
    unpack(expected, &copy[origin], 2, type.handle());
    ASSERT_EQ(copy, expected_copy) << type.description();
  }
}

TEST(External32, RefusesWhatItCannotHold) {
  char room[8];
  MPI_Aint position = 0;
  const auto pack = [&](const char* datarep, const void* data, int count, MPI_Datatype type) {
    return MPI_Pack_external(datarep, data, count, type, room, sizeof room, &position);
  };
  const long longs[] = {1, 1L << 31, 3};
  expect_error(MPI_ERR_CONVERSION, "2147483648 does not fit", [&] { return pack(external32, longs, 2, MPI_LONG); });
  expect_error(MPI_ERR_CONVERSION, "65536 does not fit", [&] { return pack(external32, L"\U00010000", 1, MPI_WCHAR); });
  expect_error(MPI_ERR_TRUNCATE, "takes 12 bytes", [&] { return pack(external32, longs, 3, MPI_LONG); });
  expect_error(MPI_ERR_UNSUPPORTED_DATAREP, "native", [&] { return pack("native", longs, 1, MPI_LONG); });
  EXPECT_EQ(position, 0);
  position = -1;
  expect_error(MPI_ERR_ARG, "position is -1", [&] { return pack(external32, longs, 1, MPI_LONG); });
  MPI_Count size = 0;
  expect_error(MPI_ERR_VALUE_TOO_LARGE, "exceed 64 bits",
               [&] { return MPI_Pack_external_size_c(external32, INT64_MAX, MPI_INT, &size); });
}

}  // namespace
}  // namespace halyard::test
