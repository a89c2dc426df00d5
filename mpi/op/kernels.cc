// The predefined operations. Each is written once, on single values; the compiler makes a vector loop of it for each
// instruction set. All of those give the same bits, and none needs its operands aligned.

#include "mpi/op/kernels.h"

#include "runtime/bytes.h"
#include "transport/layout/simd.h"

namespace halyard::mpi {
namespace {

using layout::Quad;

/// Of two NaNs the processor keeps the first, and the compiler may swap the operands in one loop and not in another.
template <class T>
[[gnu::always_inline]] inline T unless_nan(T a, T b) {
  if constexpr (std::is_same_v<T, float> || std::is_same_v<T, double>) return __builtin_isnan(a) ? a : b;
  return b;
}

// Integers are added and multiplied as unsigned, which wraps. The factor 1U keeps short ones from becoming `int`.
constexpr auto sum = [](auto a, auto b) { return a + unless_nan(a, b); };
constexpr auto product = [](auto a, auto b) { return 1U * a * unless_nan(a, b); };
constexpr auto minimum = [](auto a, auto b) { return a < b ? a : b; };
constexpr auto maximum = [](auto a, auto b) { return a > b ? a : b; };
constexpr auto bit_and = [](auto a, auto b) { return a & b; };
constexpr auto bit_or = [](auto a, auto b) { return a | b; };
constexpr auto bit_xor = [](auto a, auto b) { return a ^ b; };
constexpr auto logical_and = [](auto a, auto b) { return (a != 0) & (b != 0); };
constexpr auto logical_or = [](auto a, auto b) { return (a | b) != 0; };
constexpr auto logical_xor = [](auto a, auto b) { return (a != 0) != (b != 0); };

/// From this size on it pays to reach the start of a cache line first, so that no store straddles two.
constexpr std::size_t long_vector = 2 * KiB;

template <class T, class Operation>
struct Elementwise {
  // Not `load` and `store`, whose copies the compiler makes as integers, and then loads each operand twice.
  struct [[gnu::packed, gnu::may_alias]] Unaligned {
    T value;
  };

  [[gnu::always_inline]] static void one(const std::byte* left, const std::byte* right, std::byte* out) {
    const T a = reinterpret_cast<const Unaligned*>(left)->value;
    const T b = reinterpret_cast<const Unaligned*>(right)->value;
    reinterpret_cast<Unaligned*>(out)->value = static_cast<T>(Operation{}(a, b));
  }

  static void scalar(const std::byte* left, const std::byte* right, std::byte* out, std::size_t size) {
    for (std::size_t at = 0; at < size; at += sizeof(T)) one(left + at, right + at, out + at);
  }

  // At -O2 a loop is vectorised only if its length is known and it needs no check for overlap.
  [[gnu::always_inline]] static void by_lines(const std::byte* left, const std::byte* right, std::byte* out,
                                              std::size_t size) {
    if (size >= long_vector) {
      const std::size_t head = -reinterpret_cast<std::uintptr_t>(out) % cache_line / sizeof(T) * sizeof(T);
      scalar(left, right, out, head);
      size -= head, left += head, right += head, out += head;
    }
    for (; size >= cache_line; size -= cache_line, left += cache_line, right += cache_line, out += cache_line) {
#ifdef __clang__
#pragma clang loop vectorize(assume_safety)
#else
#pragma GCC ivdep
#endif
      for (std::size_t at = 0; at < cache_line; at += sizeof(T)) one(left + at, right + at, out + at);
    }
    scalar(left, right, out, size);
  }

  static void baseline(const std::byte* left, const std::byte* right, std::byte* out, std::size_t size) {
    by_lines(left, right, out, size);
  }
#ifdef __x86_64__
  [[HALYARD_AVX2]] static void avx2(const std::byte* left, const std::byte* right, std::byte* out, std::size_t size) {
    by_lines(left, right, out, size);
  }
  [[HALYARD_AVX512]] static void avx512(const std::byte* left, const std::byte* right, std::byte* out,
                                        std::size_t size) {
    by_lines(left, right, out, size);
  }
#endif
};

template <class T, class Operation>
Kernel elementwise(Operation /*operation*/) {
  using Loops = Elementwise<T, Operation>;
  if constexpr (sizeof(T) > sizeof(double)) {
    return Loops::scalar;
  } else {
#ifdef __x86_64__
    if (layout::usable_simd() == layout::Simd::avx512) return Loops::avx512;
    if (layout::usable_simd() == layout::Simd::avx2) return Loops::avx2;
#endif
    return Loops::baseline;
  }
}

template <class Unsigned>
Kernel logical_kernel(Arithmetic arithmetic) {
  if (arithmetic == Arithmetic::land) return elementwise<Unsigned>(logical_and);
  if (arithmetic == Arithmetic::lor) return elementwise<Unsigned>(logical_or);
  return arithmetic == Arithmetic::lxor ? elementwise<Unsigned>(logical_xor) : nullptr;
}

template <class T, class Wrapping = T>
Kernel real_kernel(Arithmetic arithmetic) {
  if (arithmetic == Arithmetic::sum) return elementwise<Wrapping>(sum);
  if (arithmetic == Arithmetic::prod) return elementwise<Wrapping>(product);
  if (arithmetic == Arithmetic::min) return elementwise<T>(minimum);
  return arithmetic == Arithmetic::max ? elementwise<T>(maximum) : nullptr;
}

template <class T, class Unsigned = std::make_unsigned_t<T>>
Kernel integer_kernel(Arithmetic arithmetic) {
  if (arithmetic == Arithmetic::band) return elementwise<Unsigned>(bit_and);
  if (arithmetic == Arithmetic::bor) return elementwise<Unsigned>(bit_or);
  if (arithmetic == Arithmetic::bxor) return elementwise<Unsigned>(bit_xor);
  const Kernel logical = logical_kernel<Unsigned>(arithmetic);
  return logical != nullptr ? logical : real_kernel<T, Unsigned>(arithmetic);
}

// Not compiled for wider vectors, where fused multiply-adds would make the rounding depend on the host.
template <class T>
void complex_product(const std::byte* left, const std::byte* right, std::byte* out, std::size_t size) {
  for (std::size_t real = 0, imaginary = sizeof(T); real < size; real += 2 * sizeof(T), imaginary += 2 * sizeof(T)) {
    const T a = load<T>(left + real);
    const T b = load<T>(left + imaginary);
    const T c = load<T>(right + real);
    const T d = load<T>(right + imaginary);
    store<T>(out + real, a * c - b * d);
    store<T>(out + imaginary, a * d + b * c);
  }
}

template <class T>
Kernel complex_kernel(Arithmetic arithmetic) {
  if (arithmetic == Arithmetic::sum) return elementwise<T>(sum);
  return arithmetic == Arithmetic::prod ? complex_product<T> : nullptr;
}

/// The better value wins, and of equal ones the lower index. Padding is left alone.
template <class Value, class Index, bool is_aligned, bool is_maximum>
void locate(const std::byte* left, const std::byte* right, std::byte* out, std::size_t size) {
  struct Pair {
    Value value;
    Index index;
  };
  constexpr std::size_t packed_size = sizeof(Value) + sizeof(Index);
  constexpr std::size_t stride = is_aligned ? sizeof(Pair) : packed_size;
  constexpr std::size_t index_at = is_aligned ? offsetof(Pair, index) : sizeof(Value);
  for (; size != 0; size -= packed_size, left += stride, right += stride, out += stride) {
    const Pair a{load<Value>(left), load<Index>(left + index_at)};
    const Pair b{load<Value>(right), load<Index>(right + index_at)};
    const bool a_wins = a.value == b.value ? a.index < b.index : is_maximum ? a.value > b.value : a.value < b.value;
    const std::byte* winner = a_wins ? left : right;
    std::memmove(out, winner, sizeof(Value));
    store(out + index_at, a_wins ? a.index : b.index);
  }
}

template <class Value, class Index, bool is_aligned>
Kernel location_kernel(Arithmetic arithmetic) {
  if (arithmetic == Arithmetic::minloc) return locate<Value, Index, is_aligned, false>;
  return arithmetic == Arithmetic::maxloc ? locate<Value, Index, is_aligned, true> : nullptr;
}

template <class Value>
Kernel pair_kernel(Arithmetic arithmetic, Operand::Index index) {
  if (index == Operand::Index::same_as_value) return location_kernel<Value, Value, false>(arithmetic);
  if (index == Operand::Index::aligned_int) return location_kernel<Value, int, true>(arithmetic);
  return location_kernel<Value, int, false>(arithmetic);
}

Kernel find_pair_kernel(Arithmetic arithmetic, Operand operand) {
  using enum layout::Basic;
  switch (operand.value) {
    // clang-format off
    case int16:       return pair_kernel<short>(arithmetic, operand.index);
    case int32:       return pair_kernel<int>(arithmetic, operand.index);
    case signed_long: return pair_kernel<long>(arithmetic, operand.index);
    case float32:     return pair_kernel<float>(arithmetic, operand.index);
    case float64:     return pair_kernel<double>(arithmetic, operand.index);
    case long_double: return pair_kernel<long double>(arithmetic, operand.index);
    default:          return nullptr;
      // clang-format on
  }
}

}  // namespace

Kernel find_kernel(Arithmetic arithmetic, Operand operand) {
  if (operand.index != Operand::Index::none) return find_pair_kernel(arithmetic, operand);
  using enum layout::Basic;
  switch (operand.value) {
    // clang-format off
    case character:                  return integer_kernel<char>(arithmetic);
    case int8:                       return integer_kernel<std::int8_t>(arithmetic);
    case int16:                      return integer_kernel<std::int16_t>(arithmetic);
    case int32:                      return integer_kernel<std::int32_t>(arithmetic);
    case int64: case signed_long:    return integer_kernel<std::int64_t>(arithmetic);
    case int128:                     return integer_kernel<__int128, unsigned __int128>(arithmetic);
    case uint8: case byte:           return integer_kernel<std::uint8_t>(arithmetic);
    case uint16:                     return integer_kernel<std::uint16_t>(arithmetic);
    case uint32:                     return integer_kernel<std::uint32_t>(arithmetic);
    case uint64: case unsigned_long: return integer_kernel<std::uint64_t>(arithmetic);
    case logical8:                   return logical_kernel<std::uint8_t>(arithmetic);
    case logical16:                  return logical_kernel<std::uint16_t>(arithmetic);
    case logical32:                  return logical_kernel<std::uint32_t>(arithmetic);
    case logical64:                  return logical_kernel<std::uint64_t>(arithmetic);
    case logical128:                 return logical_kernel<unsigned __int128>(arithmetic);
    case float32:                    return real_kernel<float>(arithmetic);
    case float64:                    return real_kernel<double>(arithmetic);
    case float128:                   return real_kernel<Quad>(arithmetic);
    case long_double:                return real_kernel<long double>(arithmetic);
    case complex_float32:            return complex_kernel<float>(arithmetic);
    case complex_float64:            return complex_kernel<double>(arithmetic);
    case complex_float128:           return complex_kernel<Quad>(arithmetic);
    case complex_long_double:        return complex_kernel<long double>(arithmetic);
    default:                         return nullptr;
      // clang-format on
  }
}

}  // namespace halyard::mpi
