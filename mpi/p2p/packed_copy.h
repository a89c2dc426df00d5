#pragma once

#include <memory>

#include "transport/layout/buffer.h"

namespace halyard::mpi {

/// A message's bytes as they are now, so that its buffer can be used for something else. Its datatype has to live
/// until the send has been started.
class PackedCopy {
 public:
  explicit PackedCopy(const layout::Buffer& original)
      : bytes_(new std::byte[original.size]), size_(original.size), layout_(original.layout) {
    layout::pack(original, 0, {bytes_.get(), size_});
  }

  layout::Buffer buffer() const { return {bytes_.get(), size_, layout_}; }

 private:
  std::unique_ptr<std::byte[]> bytes_;
  std::size_t size_;
  const layout::Layout* layout_;
};

}  // namespace halyard::mpi
