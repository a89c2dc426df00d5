#pragma once

#include <memory>

#include "transport/layout/buffer.h"

namespace halyard::mpi {

/// A message's bytes as they are now, so that its buffer can be used for something else.
class PackedCopy {
 public:
  explicit PackedCopy(const layout::Buffer& original) : bytes_(new std::byte[original.size]), size_(original.size) {
    layout::pack(original, 0, {bytes_.get(), size_});
  }

  layout::Buffer buffer() const { return layout::Buffer::of(bytes_.get(), size_); }

 private:
  std::unique_ptr<std::byte[]> bytes_;
  std::size_t size_;
};

}  // namespace halyard::mpi
