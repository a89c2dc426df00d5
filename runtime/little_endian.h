#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>

namespace halyard {

template <class T>
constexpr T byte_swapped(T value) {
  auto bytes = std::bit_cast<std::array<std::byte, sizeof(T)>>(value);
  std::reverse(bytes.begin(), bytes.end());
  return std::bit_cast<T>(bytes);
}

/// A number in a structure that crosses hosts. It needs no alignment, so such a structure has no padding.
template <class T>
class LittleEndian {
 public:
  LittleEndian() = default;
  constexpr LittleEndian(T value) : bytes_(std::bit_cast<Storage>(ordered(value))) {}
  constexpr operator T() const { return ordered(std::bit_cast<T>(bytes_)); }

 private:
  using Storage = std::array<std::byte, sizeof(T)>;
  static constexpr T ordered(T value) {
    return std::endian::native == std::endian::little ? value : byte_swapped(value);
  }

  Storage bytes_;
};

}  // namespace halyard
