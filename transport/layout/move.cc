#include "transport/layout/move.h"

#include "transport/layout/simd.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace halyard::layout {
namespace {

using Loops = std::array<Move::Loop, 2>;

template <std::size_t Size>
struct Exactly {
  static void copy(std::byte* to, const std::byte* from, std::size_t /*size*/) { std::memcpy(to, from, Size); }
};

template <std::size_t Size>
struct UpTo {
  static void copy(std::byte* to, const std::byte* from, std::size_t size) { copy_ends<Size / 2>(to, from, size); }
};

struct AnySize {
  static void copy(std::byte* to, const std::byte* from, std::size_t size) { std::memcpy(to, from, size); }
};

/// Where one move's bytes lie in each record. A local copy, since a store of bytes might change anything else.
template <Spacing spacing>
struct Places : Records {
  Places(const Move& move, const Records& records) : Records(records) {
    memory += move.memory_offset;
    stream += move.stream_offset;
  }
  std::byte* in_memory(std::int64_t index) const {
    return memory + (spacing == Spacing::strided ? index * stride : offsets[index]);
  }
  std::byte* in_stream(std::int64_t index) const { return stream + index * size; }
};

template <class Copier>
struct FieldLoop {
  template <Direction direction, Spacing spacing>
  static void run(const Move& move, const Records& records) {
    const Places<spacing> places(move, records);
    const std::size_t size = move.size;
#pragma GCC unroll 4
    for (std::int64_t index = 0; index < places.count; ++index) {
      if constexpr (direction == Direction::pack) {
        Copier::copy(places.in_stream(index), places.in_memory(index), size);
      } else {
        Copier::copy(places.in_memory(index), places.in_stream(index), size);
      }
    }
  }
};

template <class Loop>
Loops loops_of(Spacing spacing) {
  using enum Direction;
  using enum Spacing;
  if (spacing == strided) return {Loop::template run<pack, strided>, Loop::template run<unpack, strided>};
  return {Loop::template run<pack, indexed>, Loop::template run<unpack, indexed>};
}

template <std::size_t Size = 1>
Loops field_loops(std::size_t size, Spacing spacing) {
  if constexpr (Size > 128) {
    return loops_of<FieldLoop<AnySize>>(spacing);
  } else {
    if (size > Size) return field_loops<2 * Size>(size, spacing);
    if constexpr (Size > 2) {
      if (size < Size) return loops_of<FieldLoop<UpTo<Size>>>(spacing);
    }
    return loops_of<FieldLoop<Exactly<Size>>>(spacing);
  }
}

#ifdef __x86_64__

constexpr std::int64_t window = sizeof(__m512i);

std::uint64_t low_bits(std::size_t count) { return ~std::uint64_t{0} >> (window - count); }

/// Takes all the fields within 64 bytes with one load and one store. Bytes that are masked off are not accessed.
struct WindowLoop {
  template <Direction direction, Spacing spacing>
  [[HALYARD_AVX512]] static void run(const Move& move, const Records& records) {
    const Places<spacing> places(move, records);
    const __mmask64 spread = move.mask;
    const __mmask64 dense = low_bits(move.size);
    for (std::int64_t index = 0; index < places.count; ++index) {
      if constexpr (direction == Direction::pack) {
        const __m512i bytes = _mm512_maskz_loadu_epi8(spread, places.in_memory(index));
        _mm512_mask_storeu_epi8(places.in_stream(index), dense, _mm512_maskz_compress_epi8(spread, bytes));
      } else {
        const __m512i bytes = _mm512_maskz_loadu_epi8(dense, places.in_stream(index));
        _mm512_mask_storeu_epi8(places.in_memory(index), spread, _mm512_maskz_expand_epi8(spread, bytes));
      }
    }
  }
};

/// Makes `move` take the next field too, if it lies further on within the move's window.
bool widen(Move& move, const Piece& field, Spacing spacing) {
  const std::int64_t start = field.offset - move.memory_offset;
  if (usable_simd() != Simd::avx512 || move.size >= window || start < 0 || start > window - field.size) return false;
  const std::uint64_t taken = move.mask != 0 ? move.mask : low_bits(move.size);
  if (taken >> start != 0) return false;
  const auto size = static_cast<std::size_t>(field.size);
  move.mask = taken | low_bits(size) << start;
  move.size += size;
  move.loops = loops_of<WindowLoop>(spacing);
  return true;
}

#else

bool widen(Move& /*move*/, const Piece& /*field*/, Spacing /*spacing*/) { return false; }

#endif

}  // namespace

std::vector<Move> plan_moves(std::span<const Piece> fields, Spacing spacing) {
  std::vector<Move> moves;
  std::int64_t stream_offset = 0;
  for (const Piece& field : fields) {
    if (moves.empty() || !widen(moves.back(), field, spacing)) {
      const auto size = static_cast<std::size_t>(field.size);
      moves.push_back({field.offset, stream_offset, size, 0, field_loops(size, spacing)});
    }
    stream_offset += field.size;
  }
  return moves;
}

}  // namespace halyard::layout
