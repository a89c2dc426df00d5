#include "transport/layout/move.h"

#include <numeric>
#include <utility>

#include "runtime/bytes.h"
#include "transport/layout/simd.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace halyard::layout {
namespace {

using Loops = std::array<Move::Loop, 2>;

/// The size of an AVX-512 vector.
constexpr std::int64_t window = 64;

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
template <Direction direction, Spacing spacing>
struct Places {
  // Field by field: a wide load of what the caller has just stored in parts would stall.
  Places(const Move& move, const Records& records)
      : memory(records.memory + move.memory_offset),
        stride(records.stride),
        offsets(records.offsets),
        stream(records.stream + move.stream_offset),
        size(records.size),
        count(records.count) {}

  std::byte* in_memory(std::int64_t index) const {
    return memory + (spacing == Spacing::strided ? index * stride : offsets[index]);
  }
  std::byte* in_stream(std::int64_t index) const { return stream + index * size; }
  const std::byte* source(std::int64_t index) const {
    return direction == Direction::pack ? in_memory(index) : in_stream(index);
  }
  std::byte* target(std::int64_t index) const {
    return direction == Direction::pack ? in_stream(index) : in_memory(index);
  }

  std::byte* memory;
  std::int64_t stride;
  const std::int64_t* offsets;
  std::byte* stream;
  std::int64_t size;
  std::int64_t count;
};

template <class Copier>
struct FieldLoop {
  template <Direction direction, Spacing spacing>
  static void run(const Move& move, const Records& records) {
    const Places<direction, spacing> places(move, records);
    const std::size_t size = move.size;
#pragma GCC unroll 4
    for (std::int64_t index = 0; index < places.count; ++index) {
      Copier::copy(places.target(index), places.source(index), size);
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

std::uint64_t low_bits(std::size_t count) { return ~std::uint64_t{0} >> (window - count); }

constexpr auto byte_numbers = [] {
  std::array<std::uint8_t, window> numbers{};
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}();

/// Takes all the fields within 64 bytes with one load and one store. Bytes that are masked off are not accessed.
struct WindowLoop {
  template <Direction direction, Spacing spacing>
  [[HALYARD_AVX512]] static void run(const Move& move, const Records& records) {
    const Places<direction, spacing> places(move, records);
    constexpr bool is_pack = direction == Direction::pack;
    const __mmask64 taken = is_pack ? move.mask : low_bits(move.size);
    const __mmask64 given = is_pack ? low_bits(move.size) : move.mask;
    // Applying a permutation is more than twice as fast as compressing or expanding each record.
    const __m512i identity = _mm512_loadu_si512(byte_numbers.data());
    const __m512i order =
        is_pack ? _mm512_maskz_compress_epi8(taken, identity) : _mm512_maskz_expand_epi8(given, identity);
    for (std::int64_t index = 0; index < places.count; ++index) {
      // Scattered masked stores that miss the cache take up to twice as long without this.
      if (!is_pack) __builtin_prefetch(places.target(index), 1);
      const __m512i bytes = _mm512_maskz_loadu_epi8(taken, places.source(index));
      _mm512_mask_storeu_epi8(places.target(index), given, _mm512_maskz_permutexvar_epi8(given, order, bytes));
    }
  }
};

/// For records that are a single word. It moves a whole line of the stream at once, so that many more lines can be on
/// their way to or from another core than with one access for each word.
template <class Word>
struct LineLoop {
  using Line [[gnu::vector_size(window)]] = Word;
  static constexpr std::int64_t words = window / sizeof(Word);

  template <Direction direction, Spacing spacing, std::size_t... Lane>
  [[HALYARD_AVX512, gnu::always_inline]] static void copy_line(const Places<direction, spacing>& places,
                                                               std::int64_t index,
                                                               std::index_sequence<Lane...> /*lanes*/) {
    if constexpr (direction == Direction::pack) {
      const Line line{load<Word>(places.in_memory(index + Lane))...};
      std::memcpy(places.stream + index * sizeof(Word), &line, window);
    } else {
      Line line;
      std::memcpy(&line, places.stream + index * sizeof(Word), window);
      (store<Word>(places.in_memory(index + Lane), line[Lane]), ...);
    }
  }

  template <Direction direction, Spacing spacing>
  [[HALYARD_AVX512]] static void run(const Move& move, const Records& records) {
    const Places<direction, spacing> places(move, records);
    std::int64_t index = 0;
    for (; index + words <= places.count; index += words) {
      copy_line(places, index, std::make_index_sequence<words>());
    }
    for (; index < places.count; ++index) std::memcpy(places.target(index), places.source(index), sizeof(Word));
  }
};

/// For a move that copies whole records.
void use_lines(Move& move, Spacing spacing) {
  if (usable_simd() != Simd::avx512 || move.mask != 0) return;
  if (move.size == sizeof(std::uint32_t)) move.loops = loops_of<LineLoop<std::uint32_t>>(spacing);
  if (move.size == sizeof(std::uint64_t)) move.loops = loops_of<LineLoop<std::uint64_t>>(spacing);
}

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

void use_lines(Move& /*move*/, Spacing /*spacing*/) {}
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
  if (moves.size() == 1) use_lines(moves.front(), spacing);
  return moves;
}

std::optional<Bundle> plan_bundle(std::span<const Piece> fields, std::int64_t stride) {
  const std::int64_t span = fields.back().offset + fields.back().size;
  if (stride <= 0 || span <= 0 || stride > window - span) return std::nullopt;
  const std::int64_t count = (window - span) / stride + 1;
  // Below this, plain moves are as fast.
  if (count * std::ssize(fields) < 4) return std::nullopt;
  std::vector<Piece> all;
  for (std::int64_t index = 0; index < count; ++index) {
    for (const Piece& field : fields) all.push_back(field.moved_by(index * stride));
  }
  const std::vector<Move> moves = plan_moves(all, Spacing::strided);
  if (moves.size() != 1) return std::nullopt;
  return Bundle{moves.front(), count};
}

}  // namespace halyard::layout
