#pragma once

#include <cfloat>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "runtime/function_ref.h"

namespace halyard::layout {

/// How a basic element is represented. `long` is apart from the integers of its size, which external32 changes.
enum class Basic : std::uint8_t {
  // clang-format off
  packed, byte, character, wide_character,
  int8, int16, int32, int64, int128, signed_long,
  uint8, uint16, uint32, uint64, unsigned_long,
  logical8, logical16, logical32, logical64, logical128,
  float16, float32, float64, float128, long_double,
  complex_float16, complex_float32, complex_float64, complex_float128, complex_long_double,
  // clang-format on
};
inline constexpr std::size_t basic_count = static_cast<std::size_t>(Basic::complex_long_double) + 1;

/// The C++ type of `Basic::float128`.
#if LDBL_MANT_DIG == 113
using Quad = long double;
#else
using Quad = __float128;
#endif

std::int64_t size_of(Basic basic);
std::int64_t alignment_of(Basic basic);
/// What an element consists of, as far as converting it goes: bytes, integers of some width, or `long_double`.
Basic word_of(Basic basic);
/// What stands for it in external32.
Basic external_form(Basic basic);

/// The basic elements of a stream, in order and run-length coded. Callers see to it that sizes fit 63 bits.
class Signature {
 public:
  Signature() = default;
  explicit Signature(Basic basic) : repeats_(1), basic_(basic) {}

  Signature times(std::int64_t count) const;
  static Signature join(const std::vector<Signature>& parts);

  std::int64_t bytes() const { return repeats_ * period().bytes; }
  std::int64_t elements() const { return repeats_ * period().elements; }
  std::int64_t external_bytes() const { return repeats_ * period().external_bytes; }
  /// After this many bytes it starts over.
  std::int64_t period_bytes() const { return period().bytes; }
  bool is_only(Basic basic) const { return !sequence_ && basic_ == basic; }

  /// Of a stream that repeats this signature, which must not be empty. Nothing if `bytes` ends inside an element.
  std::optional<std::int64_t> elements_in(std::int64_t bytes) const;
  /// The inverse. Nothing if it exceeds 63 bits.
  std::optional<std::int64_t> bytes_in(std::int64_t elements) const;

  using Visitor = FunctionRef<void(Basic basic, std::int64_t count)>;
  /// Visits the whole elements in the first `bytes` of such a stream.
  void for_each_run(std::int64_t bytes, Visitor visit) const;

 private:
  struct Amount {
    std::int64_t bytes;
    std::int64_t elements;
    std::int64_t external_bytes;
  };
  using Measure = std::int64_t Amount::*;
  struct Sequence;

  Amount period() const;
  std::optional<std::int64_t> convert(std::int64_t amount, Measure from, Measure to) const;

  std::int64_t repeats_ = 0;
  Basic basic_ = Basic::byte;  ///< What is repeated, unless there is a sequence.
  std::shared_ptr<const Sequence> sequence_;
};

}  // namespace halyard::layout
