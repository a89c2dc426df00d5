#include <complex>

#include "tests/mpi/datatype/support.h"

namespace halyard::test {
namespace {

struct Contents {
  int combiner = 0;
  std::vector<int> integers = {};
  std::vector<MPI_Aint> addresses = {};
  std::vector<MPI_Count> counts = {};
  std::vector<MPI_Datatype> types = {MPI_INT};
};

void expect_contents(MPI_Datatype type, const Contents& expected) {
  MPI_Count sizes[4];
  int combiner = 0;
  MPI_Type_get_envelope_c(type, &sizes[0], &sizes[1], &sizes[2], &sizes[3], &combiner);
  Contents actual{combiner, std::vector<int>(sizes[0]), std::vector<MPI_Aint>(sizes[1]),
                  std::vector<MPI_Count>(sizes[2]), std::vector<MPI_Datatype>(sizes[3])};
  MPI_Type_get_contents_c(type, sizes[0], sizes[1], sizes[2], sizes[3], actual.integers.data(), actual.addresses.data(),
                          actual.counts.data(), actual.types.data());
  EXPECT_EQ(std::tie(actual.combiner, actual.integers, actual.addresses, actual.counts, actual.types),
            std::tie(expected.combiner, expected.integers, expected.addresses, expected.counts, expected.types));
}

/// Checks the datatype that a constructor has just made, and frees it.
void expect_made(MPI_Datatype type, const Measures& measures, const Contents& contents) {
  SCOPED_TRACE(contents.combiner);
  EXPECT_EQ(measures_of(type), measures);
  expect_contents(type, contents);
  MPI_Type_free(&type);
  EXPECT_EQ(type, MPI_DATATYPE_NULL);
}

const int ones[] = {1, 1};
const int lengths[] = {2, 1};
const int starts[] = {4, -1};
const MPI_Aint bytes[] = {16, -4};
const MPI_Datatype mixed[] = {MPI_INT, MPI_CHAR};
const int ways[] = {MPI_DISTRIBUTE_CYCLIC, MPI_DISTRIBUTE_BLOCK};
const int arguments[] = {2, MPI_DISTRIBUTE_DFLT_DARG};
const int grid[] = {2, 3};
const int sizes[] = {5, 6};
constexpr int order = MPI_ORDER_C;

TEST(Constructors, GiveBoundsAndContents) {
  MPI_Datatype type = MPI_DATATYPE_NULL;
  MPI_Type_contiguous(3, MPI_INT, &type);
  expect_made(type, {12, 0, 12, 0, 12}, {MPI_COMBINER_CONTIGUOUS, {3}});
  MPI_Type_vector(3, 2, -4, MPI_INT, &type);
  expect_made(type, {24, -32, 40, -32, 40}, {MPI_COMBINER_VECTOR, {3, 2, -4}});
  MPI_Type_create_hvector(3, 2, 9, MPI_INT, &type);
  expect_made(type, {24, 0, 28, 0, 26}, {MPI_COMBINER_HVECTOR, {3, 2}, {9}});
  MPI_Type_indexed(2, lengths, starts, MPI_INT, &type);
  expect_made(type, {12, -4, 28, -4, 28}, {MPI_COMBINER_INDEXED, {2, 2, 1, 4, -1}});
  MPI_Type_create_hindexed(2, lengths, bytes, MPI_INT, &type);
  expect_made(type, {12, -4, 28, -4, 28}, {MPI_COMBINER_HINDEXED, {2, 2, 1}, {16, -4}});
  MPI_Type_create_indexed_block(2, 3, starts, MPI_INT, &type);
  expect_made(type, {24, -4, 32, -4, 32}, {MPI_COMBINER_INDEXED_BLOCK, {2, 3, 4, -1}});
  MPI_Type_create_hindexed_block(2, 3, bytes, MPI_INT, &type);
  expect_made(type, {24, -4, 32, -4, 32}, {MPI_COMBINER_HINDEXED_BLOCK, {2, 3}, {16, -4}});
  MPI_Type_create_struct(2, lengths, bytes, mixed, &type);
  expect_made(type, {9, -4, 28, -4, 28}, {MPI_COMBINER_STRUCT, {2, 2, 1}, {16, -4}, {}, {MPI_INT, MPI_CHAR}});
  MPI_Type_create_subarray(2, sizes, grid, lengths, order, MPI_INT, &type);
  expect_made(type, {24, 0, 120, 52, 36}, {MPI_COMBINER_SUBARRAY, {2, 5, 6, 2, 3, 2, 1, order}});
  MPI_Type_create_darray(6, 1, 2, sizes, ways, arguments, grid, order, MPI_INT, &type);
  expect_made(type, {24, 0, 120, 8, 104},
              {MPI_COMBINER_DARRAY, {6, 1, 2, 5, 6, ways[0], ways[1], 2, arguments[1], 2, 3, order}});
  MPI_Type_create_resized(MPI_INT, -3, 9, &type);
  expect_made(type, {4, -3, 9, 0, 4}, {MPI_COMBINER_RESIZED, {}, {-3, 9}});
  MPI_Type_dup(MPI_INT, &type);
  expect_made(type, {4, 0, 4, 0, 4}, {MPI_COMBINER_DUP});
}

TEST(Constructors, OfLargeCountsGiveLargeContents) {
  constexpr MPI_Count big = MPI_Count{1} << 40;
  const MPI_Count wide[] = {big, 1};
  const MPI_Count far[] = {4, 0};
  const MPI_Count array[] = {big, 6};
  const MPI_Count zeros[] = {0, 0};
  MPI_Datatype type = MPI_DATATYPE_NULL;
  const auto expect = [&](MPI_Count size, MPI_Count extent, MPI_Count true_extent, const Contents& contents) {
    MPI_Type_commit(&type);
    expect_made(type, {size, 0, extent, 0, true_extent}, contents);
  };
  MPI_Type_contiguous_c(big, MPI_INT, &type);
  expect(4 * big, 4 * big, 4 * big, {MPI_COMBINER_CONTIGUOUS, {}, {}, {big}});
  MPI_Type_vector_c(big, 1, 2, MPI_INT, &type);
  expect(4 * big, 8 * big - 4, 8 * big - 4, {MPI_COMBINER_VECTOR, {}, {}, {big, 1, 2}});
  MPI_Type_create_hvector_c(2, 1, big, MPI_INT, &type);
  expect(8, big + 4, big + 4, {MPI_COMBINER_HVECTOR, {}, {}, {2, 1, big}});
  MPI_Type_indexed_c(2, wide, far, MPI_INT, &type);
  expect(4 * big + 4, 4 * big + 16, 4 * big + 16, {MPI_COMBINER_INDEXED, {}, {}, {2, big, 1, 4, 0}});
  MPI_Type_create_hindexed_c(2, wide, far, MPI_INT, &type);
  expect(4 * big + 4, 4 * big + 4, 4 * big + 4, {MPI_COMBINER_HINDEXED, {}, {}, {2, big, 1, 4, 0}});
  MPI_Type_create_indexed_block_c(1, big, zeros, MPI_INT, &type);
  expect(4 * big, 4 * big, 4 * big, {MPI_COMBINER_INDEXED_BLOCK, {}, {}, {1, big, 0}});
  MPI_Type_create_hindexed_block_c(2, 1, far, MPI_INT, &type);
  expect(8, 8, 8, {MPI_COMBINER_HINDEXED_BLOCK, {}, {}, {2, 1, 4, 0}});
  MPI_Type_create_struct_c(2, wide, far, mixed, &type);
  expect(4 * big + 1, 4 * big + 4, 4 * big + 4, {MPI_COMBINER_STRUCT, {}, {}, {2, big, 1, 4, 0}, {MPI_INT, MPI_CHAR}});
  MPI_Type_create_subarray_c(2, array, wide, zeros, order, MPI_INT, &type);
  expect(4 * big, 24 * big, 24 * big - 20, {MPI_COMBINER_SUBARRAY, {2, order}, {}, {big, 6, big, 1, 0, 0}});
  MPI_Type_create_darray_c(6, 0, 2, array, ways, arguments, grid, order, MPI_INT, &type);
  expect(4 * big, 24 * big, 24 * big - 64,
         {MPI_COMBINER_DARRAY, {6, 0, 2, ways[0], ways[1], 2, arguments[1], 2, 3, order}, {}, {big, 6}});
  MPI_Type_create_resized_c(MPI_INT, 0, big, &type);
  expect(4, big, 4, {MPI_COMBINER_RESIZED, {}, {}, {0, big}});
}

TEST(Inquiries, SayWhenAnIntIsTooSmall) {
  Type type;
  MPI_Type_contiguous_c(MPI_Count{1} << 31, MPI_CHAR, type.out());
  int size = 0;
  MPI_Type_size(type, &size);
  EXPECT_EQ(size, MPI_UNDEFINED);
  Measures old(5);
  MPI_Type_size_x(type, &old[0]);
  MPI_Type_get_extent_x(type, &old[1], &old[2]);
  MPI_Type_get_true_extent_x(type, &old[3], &old[4]);
  EXPECT_EQ(old, measures_of(type));
  expect_error(MPI_ERR_TYPE, "use MPI_Type_get_envelope_c",
               [&] { return MPI_Type_get_envelope(type, &size, &size, &size, &size); });
}

TEST(Contents, OutliveTheHandlesTheyWereMadeFrom) {
  MPI_Datatype inner = MPI_DATATYPE_NULL;
  MPI_Type_vector(3, 1, 2, MPI_INT, &inner);
  Type outer;
  MPI_Type_contiguous(2, inner, outer.out());
  MPI_Type_free(&inner);
  int envelope[4];
  MPI_Type_get_envelope(outer, &envelope[0], &envelope[1], &envelope[2], &envelope[3]);
  EXPECT_EQ(std::vector(envelope, envelope + 4), (std::vector{1, 0, 1, MPI_COMBINER_CONTIGUOUS}));
  int count = 0;
  MPI_Type_get_contents(outer, 1, 0, 1, &count, nullptr, &inner);
  expect_made(inner, {12, 0, 20, 0, 20}, {MPI_COMBINER_VECTOR, {3, 1, 2}});

  expect_error(MPI_ERR_ARG, "max_integers is 0, but the datatype has 1",
               [&] { return MPI_Type_get_contents(outer, 0, 0, 1, &count, nullptr, &inner); });
  expect_error(MPI_ERR_TYPE, "MPI_INT is predefined",
               [&] { return MPI_Type_get_contents(MPI_INT, 1, 0, 1, &count, nullptr, &inner); });
}

TEST(Bounds, SetByHandOverridePlainMembersAndPadding) {
  Type narrow;
  MPI_Type_create_resized(MPI_DOUBLE, 1, 3, narrow.out());
  const MPI_Datatype types[] = {narrow, MPI_DOUBLE};
  const MPI_Aint offsets[] = {16, 0};
  Type both;
  MPI_Type_create_struct(2, ones, offsets, types, both.out());
  EXPECT_EQ(measures_of(both), (Measures{16, 17, 3, 0, 24}));
}

TEST(Bounds, IgnoreEmptyMembersUnlessResized) {
  Type empty;
  MPI_Type_vector(0, 5, 7, MPI_DOUBLE, empty.out());
  EXPECT_EQ(measures_of(empty.committed()), Measures(5));
  Type marker;
  MPI_Type_create_resized(empty, 0, 10, marker.out());
  const MPI_Aint offsets[] = {100, 3};
  const MPI_Datatype plain[] = {empty, MPI_CHAR};
  const MPI_Datatype marked[] = {marker, MPI_CHAR};
  Type first;
  Type second;
  MPI_Type_create_struct(2, ones, offsets, plain, first.out());
  MPI_Type_create_struct(2, ones, offsets, marked, second.out());
  EXPECT_EQ(measures_of(first), (Measures{1, 3, 1, 3, 1}));
  EXPECT_EQ(measures_of(second), (Measures{1, 100, 10, 3, 1}));
}

TEST(Constructors, RefuseBadArguments) {
  MPI_Datatype type = MPI_DATATYPE_NULL;
  const MPI_Datatype with_null[] = {MPI_INT, MPI_DATATYPE_NULL};
  expect_error(MPI_ERR_COUNT, "count is -1", [&] { return MPI_Type_contiguous(-1, MPI_INT, &type); });
  expect_error(MPI_ERR_ARG, "blocklength is -2", [&] { return MPI_Type_vector(1, -2, 1, MPI_INT, &type); });
  expect_error(MPI_ERR_ARG, "array_of_blocklengths[1] is -1",
               [&] { return MPI_Type_indexed(2, starts, starts, MPI_INT, &type); });
  expect_error(MPI_ERR_ARG, "array_of_displacements is NULL",
               [&] { return MPI_Type_indexed(2, ones, nullptr, MPI_INT, &type); });
  expect_error(MPI_ERR_TYPE, "array_of_types[1] is MPI_DATATYPE_NULL",
               [&] { return MPI_Type_create_struct(2, ones, bytes, with_null, &type); });
  expect_error(MPI_ERR_ARG, "in dimension 1, 6 elements from index 1 on do not fit an array of 6",
               [&] { return MPI_Type_create_subarray(2, sizes, sizes, ones, order, MPI_INT, &type); });
  expect_error(MPI_ERR_ARG, "order is 0",
               [&] { return MPI_Type_create_subarray(2, sizes, ones, ones, 0, MPI_INT, &type); });
  const auto darray = [&](int size, int rank, const int* distributions, const int* blocks) {
    return MPI_Type_create_darray(size, rank, 2, sizes, distributions, blocks, grid, order, MPI_INT, &type);
  };
  expect_error(MPI_ERR_ARG, "makes 6 processes, but size is 7", [&] { return darray(7, 0, ways, arguments); });
  expect_error(MPI_ERR_RANK, "rank is 6", [&] { return darray(6, 6, ways, arguments); });
  expect_error(MPI_ERR_ARG, "array_of_distribs[0] is 1", [&] { return darray(6, 0, ones, arguments); });
  expect_error(MPI_ERR_ARG, "array_of_dargs[1] is 1, but must be at least 2", [&] { return darray(6, 0, ways, ones); });
  EXPECT_EQ(type, MPI_DATATYPE_NULL);
}

TEST(Constructors, RefuseWhatExceeds64Bits) {
  MPI_Datatype type = MPI_DATATYPE_NULL;
  const auto expect = [](const std::string& what, const std::function<int()>& call) {
    expect_error(MPI_ERR_VALUE_TOO_LARGE, "datatype's " + what + " would be about", call);
  };
  expect("extent", [&] { return MPI_Type_contiguous_c(INT64_MAX, MPI_INT, &type); });
  expect("extent", [&] { return MPI_Type_vector_c(2, 1, INT64_MIN, MPI_INT, &type); });
  expect("size", [&] { return MPI_Type_vector_c(INT64_MAX, 1, 0, MPI_INT, &type); });
  expect("upper bound", [&] { return MPI_Type_create_resized(MPI_INT, INT64_MAX, 1, &type); });
}

template <class Value>
Measures pair_measures() {
  struct Pair {
    Value value;
    int index;
  };
  return {sizeof(Value) + sizeof(int), 0, sizeof(Pair), 0, offsetof(Pair, index) + sizeof(int)};
}

TEST(Predefined, MatchTheirCTypes) {
  const std::pair<MPI_Datatype, MPI_Count> singles[] = {
      {MPI_WCHAR, sizeof(wchar_t)},
      {MPI_C_BOOL, sizeof(bool)},
      {MPI_AINT, sizeof(MPI_Aint)},
      {MPI_LONG_DOUBLE, sizeof(long double)},
      {MPI_CXX_LONG_DOUBLE_COMPLEX, sizeof(std::complex<long double>)},
      {MPI_PACKED, 1},
      {MPI_LOGICAL, 4},
      {MPI_COMPLEX4, 4},
      {MPI_2DOUBLE_PRECISION, 16}};
  for (const auto& [type, size] : singles) EXPECT_EQ(measures_of(type), (Measures{size, 0, size, 0, size}));
  EXPECT_EQ(measures_of(MPI_SHORT_INT), pair_measures<short>());
  EXPECT_EQ(measures_of(MPI_LONG_INT), pair_measures<long>());
  EXPECT_EQ(measures_of(MPI_LONG_DOUBLE_INT), pair_measures<long double>());

  MPI_Datatype type = MPI_DATATYPE_NULL;
  MPI_Type_get_value_index(MPI_DOUBLE, MPI_INT, &type);
  EXPECT_EQ(type, MPI_DOUBLE_INT);
  expect_error(MPI_ERR_TYPE, "MPI_DOUBLE_INT is predefined", [&] { return MPI_Type_free(&type); });
  MPI_Type_get_value_index(MPI_DOUBLE, MPI_FLOAT, &type);
  EXPECT_EQ(type, MPI_DATATYPE_NULL);
}

TEST(Predefined, CoverFortransKinds) {
  MPI_Datatype type = MPI_DATATYPE_NULL;
  MPI_Datatype again = MPI_DATATYPE_NULL;
  MPI_Type_create_f90_real(7, MPI_UNDEFINED, &type);
  MPI_Type_create_f90_real(7, MPI_UNDEFINED, &again);
  EXPECT_EQ(type, again);
  EXPECT_EQ(measures_of(type)[0], 8);
  expect_contents(type, {MPI_COMBINER_F90_REAL, {7, MPI_UNDEFINED}, {}, {}, {}});
  expect_error(MPI_ERR_TYPE, "cannot be freed", [&] { return MPI_Type_free(&type); });
  MPI_Type_create_f90_complex(6, 37, &type);
  EXPECT_EQ(measures_of(type)[0], 8);
  MPI_Type_create_f90_integer(10, &type);
  EXPECT_EQ(measures_of(type)[0], 8);
  MPI_Type_match_size(MPI_TYPECLASS_COMPLEX, 16, &type);
  EXPECT_EQ(type, MPI_COMPLEX16);
  expect_error(MPI_ERR_ARG, "r is 39", [&] { return MPI_Type_create_f90_integer(39, &type); });
  expect_error(MPI_ERR_ARG, "p is 34", [&] { return MPI_Type_create_f90_real(34, 1, &type); });
  expect_error(MPI_ERR_ARG, "size is 3", [&] { return MPI_Type_match_size(MPI_TYPECLASS_REAL, 3, &type); });
}

TEST(Names, AreKeptButNotCopied) {
  EXPECT_EQ(name_of(MPI_UNSIGNED_LONG), "MPI_UNSIGNED_LONG");
  EXPECT_EQ(name_of(MPI_LONG_LONG), "MPI_LONG_LONG_INT");
  EXPECT_EQ(name_of(MPI_DATATYPE_NULL), "MPI_DATATYPE_NULL");
  Type type;
  MPI_Type_dup(MPI_INT, type.out());
  EXPECT_EQ(name_of(type), "");
  MPI_Type_set_name(type, " halo  ");
  EXPECT_EQ(name_of(type), " halo");
  MPI_Type_set_name(type, std::string(500, 'x').c_str());
  EXPECT_EQ(name_of(type), std::string(MPI_MAX_OBJECT_NAME - 1, 'x'));
}

TEST(Attributes, AreCopiedByDupAndDeletedByFree) {
  int deletions = 0;
  int key = MPI_KEYVAL_INVALID;
  const auto count_deletion = [](MPI_Datatype /*type*/, int /*key*/, void* /*value*/, void* state) {
    ++*static_cast<int*>(state);
    return MPI_SUCCESS;
  };
  MPI_Type_create_keyval(MPI_TYPE_DUP_FN, count_deletion, &key, &deletions);
  const auto value_on = [&](MPI_Datatype type) {
    void* value = nullptr;
    int found = 0;
    MPI_Type_get_attr(type, key, &value, &found);
    EXPECT_EQ(found != 0, value != nullptr);
    return value;
  };
  Type copy;
  {
    Type original;
    MPI_Type_contiguous(2, MPI_INT, original.out());
    MPI_Type_set_attr(original, key, &key);
    MPI_Type_dup(original, copy.out());
    Type from_contents;
    MPI_Type_get_contents(copy, 0, 0, 1, nullptr, nullptr, from_contents.out());
    MPI_Type_free(from_contents.out());
    EXPECT_EQ(value_on(original), &key);
  }
  EXPECT_EQ(deletions, 1);
  EXPECT_EQ(value_on(copy), &key);
  MPI_Type_delete_attr(copy, key);
  EXPECT_EQ(deletions, 2);
  EXPECT_EQ(value_on(copy), nullptr);
  MPI_Type_free_keyval(&key);
  EXPECT_EQ(key, MPI_KEYVAL_INVALID);
}

TEST(Attributes, ThatCannotBeCopiedFailTheDup) {
  int key = MPI_KEYVAL_INVALID;
  const auto refuse = [](MPI_Datatype, int, void*, void*, void*, int*) { return MPI_ERR_OTHER; };
  MPI_Type_create_keyval(refuse, MPI_TYPE_NULL_DELETE_FN, &key, nullptr);
  Type original;
  MPI_Type_contiguous(2, MPI_INT, original.out());
  MPI_Type_set_attr(original, key, &key);
  MPI_Datatype copy = MPI_INT;
  expect_error(MPI_ERR_OTHER, "MPI_ERR_OTHER", [&] { return MPI_Type_dup(original, &copy); });
  EXPECT_EQ(copy, MPI_DATATYPE_NULL);
  MPI_Type_free_keyval(&key);
}

}  // namespace
}  // namespace halyard::test
