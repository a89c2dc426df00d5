#include "transport/layout/layout.h"

#include <algorithm>

#include "transport/layout/shape.h"

namespace halyard::layout {
namespace {

void copy_range(Direction direction, const Buffer& buffer, std::size_t offset, std::byte* stream, std::size_t size) {
  if (size == 0) return;
  if (buffer.is_contiguous()) return copy_run(direction, buffer.base + offset, stream, size);
  buffer.layout->elements()->copy(direction, buffer.base, static_cast<std::int64_t>(offset), stream,
                                  static_cast<std::int64_t>(size));
}

}  // namespace

Layout::Layout(const Piece& element, std::int64_t extent, Signature signature) : signature_(std::move(signature)) {
  if (element.size == 0 || (element.is_run() && element.size == extent)) return;
  contiguous_count_ = element.is_run() ? 1 : 0;
  elements_ = std::make_shared<Repetition>(element, 1, extent);
}

void pack(const Buffer& from, std::size_t offset, MutableBytes to) {
  copy_range(Direction::pack, from, offset, to.data(), to.size());
}

void unpack(Bytes from, const Buffer& to, std::size_t offset) {
  copy_range(Direction::unpack, to, offset, const_cast<std::byte*>(from.data()), from.size());
}

void copy(const Buffer& from, const Buffer& to, std::size_t size) {
  if (to.is_contiguous()) return pack(from, 0, {to.base, size});
  if (from.is_contiguous()) return unpack({from.base, size}, to, 0);
  alignas(cache_line) std::byte between[8 * KiB];
  for (std::size_t done = 0; done < size; done += sizeof between) {
    const MutableBytes part(between, std::min(sizeof between, size - done));
    pack(from, done, part);
    unpack(part, to, done);
  }
}

}  // namespace halyard::layout
