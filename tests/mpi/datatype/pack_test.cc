#include <algorithm>
#include <numeric>

#include "tests/mpi/datatype/random_type.h"
#include "tests/mpi/datatype/support.h"

namespace halyard::test {
namespace {

using Buffer = std::vector<unsigned char>;

Buffer noise(std::size_t size, std::mt19937_64& random) {
  Buffer bytes(size);
  for (auto& byte : bytes) byte = static_cast<unsigned char>(random());
  return bytes;
}

template <class Check>
void for_random_types(int seeds, Check check) {
  for (int seed = 0; seed < seeds; ++seed) {
    std::mt19937_64 random(seed);
    const RandomType type(random);
    SCOPED_TRACE("seed " + std::to_string(seed) + ": " + type.description());
    check(type, random);
  }
}

TEST(RandomTypes, HaveTheStandardsBounds) {
  for_random_types(1500, [](const RandomType& type, std::mt19937_64& /*random*/) {
    const auto [lowest, highest] = std::minmax_element(type.offsets().begin(), type.offsets().end());
    EXPECT_EQ(measures_of(type.handle()),
              (Measures{std::ssize(type.offsets()), type.map().lower, type.extent(), *lowest, *highest + 1 - *lowest}));
  });
}

TEST(RandomTypes, PackAndUnpackTheirBytesAndNoOthers) {
  for_random_types(1500, [](const RandomType& type, std::mt19937_64& random) {
    const int count = static_cast<int>(random() % (std::abs(type.extent()) < 200 ? 150 : 4));
    const auto [size, origin, stream] = type.place(count);
    const Buffer source = noise(size, random);
    Buffer packed = noise(3 + stream.size() + 70, random);
    Buffer target = noise(size, random);
    Buffer expected_packed = packed;
    Buffer expected_target = target;
    for (std::size_t index = 0; index < stream.size(); ++index) {
      expected_packed[3 + index] = expected_target[stream[index]] = source[stream[index]];
    }

    int written = 3;
    int read = 3;
    const int room = static_cast<int>(packed.size());
    MPI_Pack(&source[origin], count, type.handle(), packed.data(), room, &written, MPI_COMM_SELF);
    MPI_Unpack(packed.data(), room, &read, &target[origin], count, type.handle(), MPI_COMM_SELF);
    EXPECT_EQ(written, 3 + std::ssize(stream));
    EXPECT_EQ(read, written);
    EXPECT_EQ(packed, expected_packed);
    EXPECT_EQ(target, expected_target);
  });
}

TEST(RandomTypes, CountTheirElements) {
  for_random_types(300, [](const RandomType& type, std::mt19937_64& /*random*/) {
    const auto& entries = type.map().entries;
    MPI_Count bytes = 0;
    for (MPI_Count elements = 0; elements <= 2 * std::ssize(entries); ++elements) {
      MPI_Status status{};
      MPI_Count counted = 0;
      MPI_Status_set_elements_c(&status, type.handle(), elements);
      MPI_Get_elements_c(&status, MPI_BYTE, &counted);
      ASSERT_EQ(counted, bytes);
      MPI_Get_elements_x(&status, type.handle(), &counted);
      ASSERT_EQ(counted, elements);

      const MPI_Aint next = entries[elements % entries.size()].size;
      MPI_Status_set_elements_x(&status, MPI_BYTE, bytes + 1);
      MPI_Get_elements_c(&status, type.handle(), &counted);
      ASSERT_EQ(counted, next == 1 ? elements + 1 : MPI_UNDEFINED);
      bytes += next;
    }
  });
}

TEST(Elements, BeyondAnIntAreUndefined) {
  MPI_Status status{};
  MPI_Status_set_elements_c(&status, MPI_SHORT, MPI_Count{1} << 40);
  int count = 0;
  MPI_Get_elements(&status, MPI_SHORT, &count);
  EXPECT_EQ(count, MPI_UNDEFINED);
  expect_error(MPI_ERR_COUNT, "exceeds 64 bits",
               [&] { return MPI_Status_set_elements_c(&status, MPI_INT, INT64_MAX); });
  expect_error(MPI_ERR_COUNT, "count is -2", [&] { return MPI_Status_set_elements_x(&status, MPI_INT, -2); });
}

TEST(Pack, TakesAbsoluteAddresses) {
  const int number = 7;
  const std::vector<double> reals{1.5, 2.5};
  MPI_Aint addresses[2];
  MPI_Get_address(&number, &addresses[0]);
  MPI_Get_address(reals.data(), &addresses[1]);
  EXPECT_EQ(MPI_Aint_add(addresses[0], MPI_Aint_diff(addresses[1], addresses[0])), addresses[1]);
  const int lengths[] = {1, 2};
  const MPI_Datatype types[] = {MPI_INT, MPI_DOUBLE};
  Type both;
  MPI_Type_create_struct(2, lengths, addresses, types, both.out());

  char packed[20];
  MPI_Count position = 0;
  MPI_Pack_c(MPI_BOTTOM, 1, both.committed(), packed, sizeof packed, &position, MPI_COMM_SELF);
  int number_copy = 0;
  std::vector<double> reals_copy(2);
  position = 0;
  MPI_Unpack_c(packed, sizeof packed, &position, &number_copy, 1, MPI_INT, MPI_COMM_SELF);
  MPI_Unpack_c(packed, sizeof packed, &position, reals_copy.data(), 2, MPI_DOUBLE, MPI_COMM_SELF);
  EXPECT_EQ(number_copy, number);
  EXPECT_EQ(reals_copy, reals);
}

TEST(Pack, MayReadAByteTwice) {
  const int values[] = {1, 2, 3};
  Type again;
  MPI_Type_vector(3, 2, 0, MPI_INT, again.out());
  std::vector<int> packed(6);
  int position = 0;
  MPI_Pack(values, 1, again.committed(), packed.data(), 24, &position, MPI_COMM_SELF);
  std::vector<int> unpacked(6);
  position = 0;
  MPI_Unpack(packed.data(), 24, &position, unpacked.data(), 6, MPI_INT, MPI_COMM_SELF);
  EXPECT_EQ(unpacked, (std::vector{1, 2, 1, 2, 1, 2}));
}

TEST(Pack, WorksUpToTheDeepestNesting) {
  constexpr int depth = 10'000;
  const int lengths[] = {1, 1};
  MPI_Datatype types[] = {MPI_CHAR, MPI_CHAR};
  for (MPI_Aint level = 1; level <= depth; ++level) {
    const MPI_Aint starts[] = {0, 2 * level};
    MPI_Datatype inner = types[0];
    MPI_Type_create_struct(2, lengths, starts, types, &types[0]);
    if (level > 1) MPI_Type_free(&inner);
  }
  Type deep;
  *deep.out() = types[0];
  Buffer source(2 * depth + 1);
  std::iota(source.begin(), source.end(), 0);
  Buffer packed(depth + 1);
  int position = 0;
  MPI_Pack(source.data(), 1, deep.committed(), packed.data(), depth + 1, &position, MPI_COMM_SELF);
  for (int index = 0; index <= depth; ++index) ASSERT_EQ(packed[index], source[2 * index]);
  expect_error(MPI_ERR_TYPE, "more than 10000 deep", [&] { return MPI_Type_dup(deep, &types[1]); });
}

TEST(Pack, SizeIsThatOfTheData) {
  int size = 0;
  MPI_Pack_size(5, MPI_DOUBLE_INT, MPI_COMM_WORLD, &size);
  EXPECT_EQ(size, 60);
  MPI_Pack_size(1 << 30, MPI_DOUBLE, MPI_COMM_WORLD, &size);
  EXPECT_EQ(size, MPI_UNDEFINED);
  MPI_Count large = 0;
  MPI_Pack_size_c(1 << 30, MPI_DOUBLE, MPI_COMM_WORLD, &large);
  EXPECT_EQ(large, MPI_Count{8} << 30);
}

TEST(Pack, NeverPassesTheEndOfItsBuffer) {
  int values[4] = {1, 2, 3, 4};
  Buffer packed(16);
  int position = 4;
  const auto pack = [&](MPI_Datatype type, void* to) {
    return MPI_Pack(values, 4, type, to, 16, &position, MPI_COMM_SELF);
  };
  expect_error(MPI_ERR_TRUNCATE, "takes 16 bytes, but only 12 remain", [&] { return pack(MPI_INT, packed.data()); });
  expect_error(MPI_ERR_TRUNCATE, "insize is 16 and position is 4",
               [&] { return MPI_Unpack(packed.data(), 16, &position, values, 4, MPI_INT, MPI_COMM_SELF); });
  EXPECT_EQ(packed, Buffer(16));
  EXPECT_EQ(position, 4);
  expect_error(MPI_ERR_ARG, "outbuf is NULL", [&] { return pack(MPI_CHAR, nullptr); });
  Type uncommitted;
  MPI_Type_contiguous(1, MPI_CHAR, uncommitted.out());
  expect_error(MPI_ERR_TYPE, "not committed", [&] { return pack(uncommitted, packed.data()); });
  position = 17;
  expect_error(MPI_ERR_ARG, "position is 17", [&] { return pack(MPI_CHAR, packed.data()); });
  position = -1;
  expect_error(MPI_ERR_ARG, "position is -1", [&] { return pack(MPI_CHAR, packed.data()); });
}

}  // namespace
}  // namespace halyard::test
