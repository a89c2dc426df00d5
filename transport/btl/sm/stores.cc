#include "transport/btl/sm/stores.h"

#if defined(__x86_64__)
#include <emmintrin.h>
#endif

namespace halyard::btl::sm {
namespace {

enum class Setting { measured, block, cached, streaming };

const Param<Setting> setting{{
    .name = "btl_sm_stores",
    .help = "How payload is written into shared memory: by block moves, by cached or by non-temporal vector stores, or "
            "by whichever is measured to be fastest. Only x86-64 has more than one kind",
    .default_value = Setting::measured,
    .choices = {{"auto", Setting::measured},
                {"block", Setting::block},
                {"cached", Setting::cached},
                {"streaming", Setting::streaming}},
    .level = 6,
}};

#if defined(__x86_64__)

void move_block(std::byte* to, const std::byte* from, std::size_t size) {
  asm volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(size) : : "memory");
}

[[gnu::target_clones("avx512f", "avx2", "default")]] void move_cached(std::byte* to, const std::byte* from,
                                                                      std::size_t size) {
  using Line = char __attribute__((vector_size(cache_line), may_alias, aligned(1)));
  const auto copy_line = [&](std::size_t at) __attribute__((always_inline)) {
    *reinterpret_cast<Line*>(to + at) = *reinterpret_cast<const Line*>(from + at);
  };
  for (std::size_t at = 0; at + cache_line < size; at += cache_line) {
    copy_line(at);
    asm("");  // Keeps the loop from being turned back into memcpy.
  }
  copy_line(size - cache_line);
}

void move_streaming(std::byte* to, const std::byte* from, std::size_t size) {
  const std::size_t lines = size / cache_line * cache_line;
  copy_few(to + lines, from + lines, size - lines);
#pragma GCC unroll 4
  for (std::size_t at = 0; at < lines; at += sizeof(__m128i)) {
    _mm_stream_si128(reinterpret_cast<__m128i*>(to + at), _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + at)));
  }
}

void move(Stores stores, std::byte* to, const std::byte* from, std::size_t size) {
  switch (stores) {
    case Stores::block:
      return move_block(to, from, size);
    case Stores::cached:
      return move_cached(to, from, size);
    case Stores::streaming:
      return move_streaming(to, from, size);
  }
}

#endif

}  // namespace

std::optional<Stores> forced_stores() {
  if (setting.get() == Setting::measured) return std::nullopt;
  return static_cast<Stores>(static_cast<int>(setting.get()) - 1);
}

void store_payload([[maybe_unused]] Stores stores, const Payload& payload, std::byte* to) {
#if defined(__x86_64__)
  if (payload.buffer->is_contiguous()) {
    move(stores, to, payload.buffer->base + payload.offset, payload.size);
  } else if (stores == Stores::cached) {
    payload.copy_to(to);
  } else {
    // Packing makes small stores, so it goes through a buffer that stays in the first-level cache.
    alignas(cache_line) static std::byte packed[8 * KiB];
    for (std::size_t at = 0; at < payload.size; at += sizeof packed) {
      const std::size_t size = std::min(sizeof packed, payload.size - at);
      layout::pack(*payload.buffer, payload.offset + at, {packed, size});
      move(stores, to + at, packed, size);
    }
  }
  if (stores == Stores::streaming) _mm_sfence();
#else
  payload.copy_to(to);
#endif
}

}  // namespace halyard::btl::sm
