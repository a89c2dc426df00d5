#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <type_traits>

namespace halyard {

using Bytes = std::span<const std::byte>;
using MutableBytes = std::span<std::byte>;

inline constexpr std::size_t KiB = 1024;
inline constexpr std::size_t MiB = 1024 * KiB;
inline constexpr std::size_t GiB = 1024 * MiB;
inline constexpr std::size_t cache_line = 64;

constexpr std::size_t round_up(std::size_t value, std::size_t unit) { return (value + unit - 1) / unit * unit; }

template <class T>
Bytes bytes_of(const T& value) {
  static_assert(std::is_trivially_copyable_v<T>);
  return {reinterpret_cast<const std::byte*>(&value), sizeof value};
}

/// Reads a value from storage of any alignment.
template <class T>
T load(const std::byte* from) {
  static_assert(std::is_trivially_copyable_v<T>);
  T value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

template <class T>
void store(std::byte* to, const T& value) {
  std::memcpy(to, &value, sizeof value);
}

/// Copies at most 64 bytes with a few overlapping moves, in place of a call.
[[gnu::always_inline]] inline void copy_few(std::byte* to, const std::byte* from, std::size_t size) {
  const auto ends = [&](auto unit) {
    std::memcpy(to, from, sizeof unit);
    std::memcpy(to + size - sizeof unit, from + size - sizeof unit, sizeof unit);
  };
  if (size > 16) {
    size > 32 ? ends(std::array<char, 32>{}) : ends(std::array<char, 16>{});
  } else if (size >= 8) {
    ends(std::uint64_t{});
  } else if (size >= 4) {
    ends(std::uint32_t{});
  } else if (size != 0) {
    ends(char{});
    to[size / 2] = from[size / 2];
  }
}

}  // namespace halyard
