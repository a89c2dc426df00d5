#include <algorithm>
#include <complex>
#include <cstring>
#include <random>

#include "tests/mpi/datatype/support.h"
#include "transport/layout/signature.h"

namespace halyard::test {
namespace {

using layout::Quad;
using Types = std::initializer_list<MPI_Datatype>;

const MPI_Op all_ops[] = {MPI_SUM,  MPI_PROD, MPI_MIN,  MPI_MAX,    MPI_BAND,   MPI_BOR,     MPI_BXOR,
                          MPI_LAND, MPI_LOR,  MPI_LXOR, MPI_MINLOC, MPI_MAXLOC, MPI_REPLACE, MPI_NO_OP};

/// `Model` gives random values, and for each operation the result or nothing if it is not defined.
template <class Model>
void check_operation(MPI_Op op, MPI_Datatype type, int count) {
  using T = typename Model::Value;
  std::mt19937_64 random(count);
  // At odd addresses, with one more element that has to stay as it is.
  std::vector<char> in(1 + (count + 1) * sizeof(T));
  std::vector<char> inout(3 + (count + 1) * sizeof(T));
  std::vector<T> expected;
  for (int index = 0; index <= count; ++index) {
    const T a = Model::draw(random);
    const T b = Model::draw(random);
    std::memcpy(&in[1 + index * sizeof(T)], &a, sizeof a);
    std::memcpy(&inout[3 + index * sizeof(T)], &b, sizeof b);
    expected.push_back(index == count ? b : Model::combine(op, a, b).value());
  }
  MPI_Reduce_local(&in[1], &inout[3], count, type, op);
  for (int index = 0; index <= count; ++index) {
    T actual;
    std::memcpy(&actual, &inout[3 + index * sizeof(T)], sizeof actual);
    ASSERT_TRUE(actual == expected[index]) << name_of(type) << ", " << op << ", element " << index << " of " << count;
  }
}

template <class Model>
void check(Types types) {
  for (MPI_Datatype type : types) {
    for (MPI_Op op : all_ops) {
      if (Model::combine(op, {}, {})) {
        for (const int count : {0, 1, 7, 64, 203, 2100}) check_operation<Model>(op, type, count);
      } else {
        const bool is_one_sided = op == MPI_REPLACE || op == MPI_NO_OP;
        expect_error(MPI_ERR_OP, is_one_sided ? "one-sided" : "is not defined on " + name_of(type),
                     [&] { return MPI_Reduce_local(nullptr, nullptr, 0, type, op); });
      }
    }
  }
}

template <class T>
struct Logical {
  using Value = T;
  static T draw(std::mt19937_64& random) { return static_cast<T>(random() % 2); }
  static std::optional<T> combine(MPI_Op op, T a, T b) {
    if (op == MPI_LAND) return a && b;
    if (op == MPI_LOR) return a || b;
    if (op == MPI_LXOR) return !a != !b;
    return std::nullopt;
  }
};

template <class T>
struct Real {
  using Value = T;
  static T draw(std::mt19937_64& random) { return static_cast<T>(static_cast<std::int32_t>(random())) / 7; }
  static std::optional<T> combine(MPI_Op op, T a, T b) {
    if (op == MPI_SUM) return a + b;
    if (op == MPI_PROD) return a * b;
    if (op == MPI_MIN) return std::min(a, b);
    if (op == MPI_MAX) return std::max(a, b);
    return std::nullopt;
  }
};

template <class T>
struct Integer {
  using Value = T;
  using Wide = unsigned __int128;
  static T draw(std::mt19937_64& random) { return random() % 4 == 0 ? 0 : static_cast<T>(Wide{random()} * random()); }
  static std::optional<T> combine(MPI_Op op, T a, T b) {
    if (op == MPI_SUM) return static_cast<T>(static_cast<Wide>(a) + static_cast<Wide>(b));
    if (op == MPI_PROD) return static_cast<T>(static_cast<Wide>(a) * static_cast<Wide>(b));
    if (op == MPI_BAND) return a & b;
    if (op == MPI_BOR) return a | b;
    if (op == MPI_BXOR) return a ^ b;
    return op == MPI_MIN || op == MPI_MAX ? Real<T>::combine(op, a, b) : Logical<T>::combine(op, a, b);
  }
};

template <class T>
struct Complex {
  using Value = std::complex<T>;
  static Value draw(std::mt19937_64& random) {
    return {static_cast<T>(random() % 100) - 50, static_cast<T>(random() % 100) - 50};
  }
  static std::optional<Value> combine(MPI_Op op, Value a, Value b) {
    if (op == MPI_SUM) return a + b;
    if (op == MPI_PROD) return a * b;
    return std::nullopt;
  }
};

template <class T, class Index = int>
struct Located {
  struct Value {
    T value;
    Index index;
    bool operator==(const Value&) const = default;
  };
  static Value draw(std::mt19937_64& random) {
    return {static_cast<T>(static_cast<int>(random() % 4) - 2), static_cast<Index>(random() % 1000)};
  }
  static std::optional<Value> combine(MPI_Op op, Value a, Value b) {
    if (op != MPI_MINLOC && op != MPI_MAXLOC) return std::nullopt;
    if (a.value == b.value) return Value{a.value, std::min(a.index, b.index)};
    return (a.value < b.value) == (op == MPI_MINLOC) ? a : b;
  }
};

TEST(Operations, OnIntegers) {
  check<Integer<char>>({MPI_CHAR, MPI_CHARACTER});
  check<Integer<std::int8_t>>({MPI_SIGNED_CHAR, MPI_INT8_T, MPI_INTEGER1});
  check<Integer<std::int16_t>>({MPI_SHORT, MPI_INT16_T, MPI_INTEGER2});
  check<Integer<std::int32_t>>({MPI_INT, MPI_INT32_T, MPI_INTEGER, MPI_INTEGER4});
  check<Integer<std::int64_t>>({MPI_LONG, MPI_LONG_LONG, MPI_INT64_T, MPI_INTEGER8, MPI_AINT, MPI_COUNT, MPI_OFFSET});
  check<Integer<__int128>>({MPI_INTEGER16});
  check<Integer<std::uint8_t>>({MPI_UNSIGNED_CHAR, MPI_UINT8_T, MPI_BYTE});
  check<Integer<std::uint16_t>>({MPI_UNSIGNED_SHORT, MPI_UINT16_T});
  check<Integer<std::uint32_t>>({MPI_UNSIGNED, MPI_UINT32_T});
  check<Integer<std::uint64_t>>({MPI_UNSIGNED_LONG, MPI_UNSIGNED_LONG_LONG, MPI_UINT64_T});
}

TEST(Operations, OnLogicals) {
  check<Logical<std::int8_t>>({MPI_C_BOOL, MPI_CXX_BOOL, MPI_LOGICAL1});
  check<Logical<std::int16_t>>({MPI_LOGICAL2});
  check<Logical<std::int32_t>>({MPI_LOGICAL, MPI_LOGICAL4});
  check<Logical<std::int64_t>>({MPI_LOGICAL8});
  check<Logical<__int128>>({MPI_LOGICAL16});
}

TEST(Operations, OnRealAndComplexNumbers) {
  check<Real<float>>({MPI_FLOAT, MPI_REAL, MPI_REAL4});
  check<Real<double>>({MPI_DOUBLE, MPI_DOUBLE_PRECISION, MPI_REAL8});
  check<Real<long double>>({MPI_LONG_DOUBLE});
  check<Real<Quad>>({MPI_REAL16});
  check<Complex<float>>({MPI_C_FLOAT_COMPLEX, MPI_CXX_FLOAT_COMPLEX, MPI_COMPLEX, MPI_COMPLEX8});
  check<Complex<double>>({MPI_C_DOUBLE_COMPLEX, MPI_CXX_DOUBLE_COMPLEX, MPI_DOUBLE_COMPLEX, MPI_COMPLEX16});
  check<Complex<long double>>({MPI_C_LONG_DOUBLE_COMPLEX, MPI_CXX_LONG_DOUBLE_COMPLEX});
  check<Complex<Quad>>({MPI_COMPLEX32});
}

template <class Model>
void check_pair(MPI_Datatype pair) {
  check<Model>({pair});
  Type derived;
  MPI_Type_contiguous(1, pair, derived.out());
  for (const int count : {1, 1000}) check_operation<Model>(MPI_MAXLOC, derived.committed(), count);
}

TEST(Operations, OnPairs) {
  check_pair<Located<short>>(MPI_SHORT_INT);
  check_pair<Located<int>>(MPI_2INT);
  check_pair<Located<int>>(MPI_2INTEGER);
  check_pair<Located<long>>(MPI_LONG_INT);
  check_pair<Located<float>>(MPI_FLOAT_INT);
  check_pair<Located<double>>(MPI_DOUBLE_INT);
  check_pair<Located<long double>>(MPI_LONG_DOUBLE_INT);
  check_pair<Located<float, float>>(MPI_2REAL);
  check_pair<Located<double, double>>(MPI_2DOUBLE_PRECISION);
}

TEST(Operations, OnDerivedTypesLeaveTheGaps) {
  constexpr int rows = 3000;
  const int sizes[] = {rows, 3};
  const int column[] = {rows, 1};
  const int starts[] = {0, 1};
  Type middle;
  MPI_Type_create_subarray(2, sizes, column, starts, MPI_ORDER_C, MPI_INT, middle.out());
  const std::vector<int> in(2 * 3 * rows, 5);
  std::vector<int> inout(in.size(), 1);
  MPI_Reduce_local_c(in.data(), inout.data(), 2, middle.committed(), MPI_SUM);
  for (std::size_t index = 0; index < in.size(); ++index) ASSERT_EQ(inout[index], index % 3 == 1 ? 6 : 1);
}

TEST(Operations, RefuseWhatMakesNoSense) {
  const int lengths[] = {1, 1};
  const MPI_Aint starts[] = {0, 4};
  const MPI_Datatype types[] = {MPI_INT, MPI_FLOAT};
  Type mixed;
  MPI_Type_create_struct(2, lengths, starts, types, mixed.out());
  int a[2] = {};
  int b[2] = {};
  expect_error(MPI_ERR_OP, "mixes basic types", [&] { return MPI_Reduce_local(a, b, 1, mixed.committed(), MPI_SUM); });
  expect_error(MPI_ERR_OP, "MPI_SUM is not defined on MPI_PACKED",
               [&] { return MPI_Reduce_local(a, b, 1, MPI_PACKED, MPI_SUM); });
  expect_error(MPI_ERR_OP, "op is MPI_OP_NULL", [&] { return MPI_Reduce_local(a, b, 1, MPI_INT, MPI_OP_NULL); });
  expect_error(MPI_ERR_BUFFER, "inbuf cannot be MPI_IN_PLACE",
               [&] { return MPI_Reduce_local(MPI_IN_PLACE, b, 1, MPI_INT, MPI_SUM); });
  expect_error(MPI_ERR_BUFFER, "inbuf and inoutbuf are both",
               [&] { return MPI_Reduce_local(b, b, 1, MPI_INT, MPI_SUM); });
  MPI_Op op = MPI_MAX;
  expect_error(MPI_ERR_OP, "MPI_MAX is predefined", [&] { return MPI_Op_free(&op); });
  expect_error(MPI_ERR_ARG, "user_fn is NULL", [&] { return MPI_Op_create(nullptr, 1, &op); });
}

TEST(UserOperations, GetTheirOperandsInOrder) {
  MPI_Op subtract = MPI_OP_NULL;
  const auto function = [](void* in, void* inout, MPI_Count* count, MPI_Datatype* type) {
    EXPECT_EQ(*type, MPI_INT);
    auto* out = static_cast<int*>(inout);
    std::transform(out, out + *count, static_cast<int*>(in), out, [](int right, int left) { return left - right; });
  };
  MPI_Op_create_c(function, 0, &subtract);
  const int in[] = {10, 20};
  std::vector<int> inout{1, 2};
  MPI_Reduce_local(in, inout.data(), 2, MPI_INT, subtract);
  EXPECT_EQ(inout, (std::vector{9, 18}));
  int commutes = -1;
  MPI_Op_commutative(subtract, &commutes);
  EXPECT_EQ(commutes, 0);
  MPI_Op_commutative(MPI_MAXLOC, &commutes);
  EXPECT_EQ(commutes, 1);
  MPI_Op_free(&subtract);
  EXPECT_EQ(subtract, MPI_OP_NULL);
}

TEST(UserOperations, GetMoreThanAnIntOfElementsInParts) {
  using Call = std::pair<MPI_Aint, int>;
  static std::vector<Call> calls;
  MPI_Op record = MPI_OP_NULL;
  const auto function = [](void* /*in*/, void* inout, int* count, MPI_Datatype* /*type*/) {
    calls.emplace_back(reinterpret_cast<MPI_Aint>(inout), *count);
  };
  MPI_Op_create(function, 1, &record);
  short in = 0;
  short inout = 0;
  MPI_Reduce_local_c(&in, &inout, MPI_Count{INT32_MAX} + 5, MPI_SHORT, record);
  const auto start = reinterpret_cast<MPI_Aint>(&inout);
  EXPECT_EQ(calls, (std::vector<Call>{{start, INT32_MAX}, {start + 2 * MPI_Aint{INT32_MAX}, 5}}));
  MPI_Op_free(&record);
}

}  // namespace
}  // namespace halyard::test
