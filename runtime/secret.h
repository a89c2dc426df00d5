#pragma once

#include <sys/random.h>

#include <array>
#include <cstddef>

#include "runtime/error.h"

namespace halyard {

/// From the kernel, and so fit for a secret.
template <class T>
T random_value() {
  static_assert(sizeof(T) <= 256, "the most that getentropy gives");
  T value;
  if (getentropy(&value, sizeof value) != 0) throw system_error("get random bytes");
  return value;
}

/// In constant time.
template <class Byte, std::size_t size>
bool is_same_secret(const std::array<Byte, size>& one, const std::array<Byte, size>& other) {
  int difference = 0;
  for (std::size_t index = 0; index < size; ++index) difference |= static_cast<int>(one[index] ^ other[index]);
  return difference == 0;
}

}  // namespace halyard
