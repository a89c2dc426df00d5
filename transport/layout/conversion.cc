#include "transport/layout/conversion.h"

#include <algorithm>
#include <vector>

#include "transport/layout/layout.h"
#include "transport/layout/long_double.h"

namespace halyard::layout {
namespace {

std::uint16_t reversed(std::uint16_t word) { return __builtin_bswap16(word); }
std::uint32_t reversed(std::uint32_t word) { return __builtin_bswap32(word); }
std::uint64_t reversed(std::uint64_t word) { return __builtin_bswap64(word); }
Bits128 reversed(Bits128 word) {
  return Bits128{reversed(static_cast<std::uint64_t>(word))} << 64 | reversed(static_cast<std::uint64_t>(word >> 64));
}

template <class Word, class Change>
void change_each(MutableBytes words, Change change) {
  std::byte* const end = words.data() + words.size();
  for (std::byte* at = words.data(); at != end; at += sizeof(Word)) store<Word>(at, change(load<Word>(at)));
}

template <class Word>
void reverse_each(MutableBytes words) {
  change_each<Word>(words, [](Word word) { return reversed(word); });
}

void change_format(const Conversion& conversion, MutableBytes long_doubles) {
  const auto in_order_of = [](Representation other, Bits128 word) {
    return other.is_big_endian == native_representation.is_big_endian ? word : reversed(word);
  };
  const auto reformat = conversion.to.long_double == Representation::LongDouble::quad ? x87_to_quad : quad_to_x87;
  change_each<Bits128>(long_doubles, [&](Bits128 word) {
    return in_order_of(conversion.to, reformat(in_order_of(conversion.from, word)));
  });
}

}  // namespace

void Conversion::apply(Basic basic, MutableBytes elements) const {
  const Basic word = word_of(basic);
  if (word == Basic::long_double && from.long_double != to.long_double) return change_format(*this, elements);
  if (from.is_big_endian == to.is_big_endian) return;
  switch (size_of(word)) {
    case 2:
      return reverse_each<std::uint16_t>(elements);
    case 4:
      return reverse_each<std::uint32_t>(elements);
    case 8:
      return reverse_each<std::uint64_t>(elements);
    case 16:
      return reverse_each<Bits128>(elements);
    default:
      return;
  }
}

void Conversion::apply(const Signature& signature, MutableBytes stream) const {
  if (changes_nothing()) return;
  signature.for_each_run(std::ssize(stream), [&](Basic basic, std::int64_t count) {
    const auto size = static_cast<std::size_t>(count * size_of(basic));
    apply(basic, stream.first(size));
    stream = stream.subspan(size);
  });
}

void Conversion::apply(const Buffer& buffer, std::size_t size) const {
  if (buffer.layout != nullptr) apply(buffer.layout->signature(), buffer, size);
}

void Conversion::apply(const Signature& signature, const Buffer& buffer, std::size_t size) const {
  if (changes_nothing() || size == 0) return;
  if (buffer.is_contiguous()) return apply(signature, {buffer.base, size});

  std::vector<std::byte> room(std::min(size, round_up(16 * KiB, static_cast<std::size_t>(signature.period_bytes()))));
  for (std::size_t done = 0; done < size; done += room.size()) {
    const MutableBytes part(room.data(), std::min(room.size(), size - done));
    pack(buffer, done, part);
    apply(signature, part);
    unpack(part, buffer, done);
  }
}

}  // namespace halyard::layout
