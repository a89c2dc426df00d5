#pragma once

#include <cstddef>

#include "runtime/bytes.h"

namespace halyard::layout {

/// Where the bytes of one element of a datatype lie, compiled into copy loops.
class Layout;

/// A message's bytes in memory, seen as one packed stream of `size` bytes. It owns nothing.
struct Buffer {
  /// How the bytes can be reached. Only `contiguous` ones may be copied without the functions below.
  enum class Kind { contiguous, scattered };

  std::byte* base = nullptr;  ///< The stream's first byte, from which the layout's offsets count.
  std::size_t size = 0;
  const Layout* layout = nullptr;  ///< Of one element. Null for untyped bytes.
  Kind kind = Kind::contiguous;

  static Buffer of(const void* address, std::size_t size) {
    return {static_cast<std::byte*>(const_cast<void*>(address)), size};
  }
  bool is_contiguous() const { return kind == Kind::contiguous; }
};

/// Copies the stream's bytes from `offset` on, which may lie anywhere, even inside a number.
void pack(const Buffer& from, std::size_t offset, MutableBytes to);
void unpack(Bytes from, const Buffer& to, std::size_t offset);
/// Copies the first `size` bytes of one stream into another.
void copy(const Buffer& from, const Buffer& to, std::size_t size);

}  // namespace halyard::layout
