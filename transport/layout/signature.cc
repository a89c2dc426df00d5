#include "transport/layout/signature.h"

#include <algorithm>
#include <bit>

namespace halyard::layout {
namespace {

bool is_complex(Basic basic) { return basic >= Basic::complex_float16; }

Basic real_part(Basic complex) {
  return static_cast<Basic>(static_cast<int>(complex) - static_cast<int>(Basic::complex_float16) +
                            static_cast<int>(Basic::float16));
}

}  // namespace

std::int64_t size_of(Basic basic) {
  using enum Basic;
  switch (basic) {
    // clang-format off
    case packed: case byte: case character: case int8: case uint8: case logical8: return 1;
    case int16: case uint16: case logical16: case float16: return 2;
    case int32: case uint32: case logical32: case float32: case wide_character: return 4;
    case int64: case uint64: case logical64: case float64: case signed_long: case unsigned_long: return 8;
    case int128: case logical128: case float128: case long_double: return 16;
    default: return 2 * size_of(real_part(basic));
      // clang-format on
  }
}
static_assert(sizeof(wchar_t) == 4 && sizeof(long) == 8 && sizeof(long double) == 16);

std::int64_t alignment_of(Basic basic) {
  const std::int64_t size = size_of(is_complex(basic) ? real_part(basic) : basic);
  return std::min<std::int64_t>(size, alignof(long double));
}

Basic word_of(Basic basic) {
  using enum Basic;
  const Basic number = is_complex(basic) ? real_part(basic) : basic;
  if (number == long_double) return long_double;
  constexpr Basic by_width[] = {byte, int16, int32, int64, int128};
  return by_width[std::countr_zero(static_cast<std::uint64_t>(size_of(number)))];
}

Basic external_form(Basic basic) {
  using enum Basic;
  switch (basic) {
    // clang-format off
    case signed_long: return int32;
    case unsigned_long: return uint32;
    case wide_character: return uint16;
    default: return basic;
      // clang-format on
  }
}

struct Signature::Sequence {
  std::vector<Signature> parts;
  Amount total{};
};

Signature::Amount Signature::period() const {
  return sequence_ ? sequence_->total : Amount{size_of(basic_), 1, size_of(external_form(basic_))};
}

Signature Signature::times(std::int64_t count) const {
  Signature repeated = *this;
  repeated.repeats_ *= count;
  return repeated;
}

Signature Signature::join(const std::vector<Signature>& parts) {
  Sequence sequence;
  for (const Signature& part : parts) {
    if (part.repeats_ == 0) continue;
    sequence.total.bytes += part.bytes();
    sequence.total.elements += part.elements();
    sequence.total.external_bytes += part.external_bytes();
    Signature* last = sequence.parts.empty() ? nullptr : &sequence.parts.back();
    if (last != nullptr && last->basic_ == part.basic_ && last->sequence_ == part.sequence_) {
      last->repeats_ += part.repeats_;
    } else {
      sequence.parts.push_back(part);
    }
  }
  if (sequence.parts.size() <= 1) return sequence.parts.empty() ? Signature() : sequence.parts.front();
  Signature joined(Basic::byte);
  joined.sequence_ = std::make_shared<const Sequence>(std::move(sequence));
  return joined;
}

std::optional<std::int64_t> Signature::convert(std::int64_t amount, Measure from, Measure to) const {
  __int128 result = 0;
  for (const Signature* level = this;;) {
    const Amount period = level->period();
    result += static_cast<__int128>(amount / (period.*from)) * (period.*to);
    amount %= period.*from;
    if (amount == 0) break;
    if (!level->sequence_) return std::nullopt;
    // What remains is less than the sequence, so it ends inside one of the parts.
    for (level = level->sequence_->parts.data();; ++level) {
      const Amount whole{level->bytes(), level->elements(), level->external_bytes()};
      if (amount < whole.*from) break;
      amount -= whole.*from;
      result += whole.*to;
    }
  }
  if (result > INT64_MAX) return std::nullopt;
  return static_cast<std::int64_t>(result);
}

std::optional<std::int64_t> Signature::elements_in(std::int64_t bytes) const {
  return convert(bytes, &Amount::bytes, &Amount::elements);
}

std::optional<std::int64_t> Signature::bytes_in(std::int64_t elements) const {
  return convert(elements, &Amount::elements, &Amount::bytes);
}

void Signature::for_each_run(std::int64_t bytes, Visitor visit) const {
  if (!sequence_) {
    if (const std::int64_t count = bytes / size_of(basic_); count != 0) visit(basic_, count);
    return;
  }
  while (bytes > 0) {
    for (auto part = sequence_->parts.begin(); part != sequence_->parts.end() && bytes > 0; ++part) {
      const std::int64_t size = part->bytes();
      part->for_each_run(std::min(bytes, size), visit);
      bytes -= size;
    }
  }
}

}  // namespace halyard::layout
