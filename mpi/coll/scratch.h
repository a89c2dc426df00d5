#pragma once

#include <cstddef>

#include "runtime/bytes.h"
#include "runtime/owned.h"

namespace halyard::mpi::coll {

/// Memory that lasts as long as one collective. It comes from a bounded cache, so that repeated calls neither allocate
/// nor fault in fresh pages.
class Scratch : Pinned {
 public:
  Scratch() = default;
  ~Scratch() {
    if (blocks_ != nullptr) give_back();
  }

  /// Aligned to a cache line, and not cleared.
  std::byte* take(std::size_t bytes) {
    if (bytes >= room_) add_block(bytes);
    const std::size_t taken = round_up(bytes, cache_line);
    room_ -= taken;
    return std::exchange(next_, next_ + taken);
  }

  struct Block;

 private:
  void add_block(std::size_t bytes);
  void give_back();

  Block* blocks_ = nullptr;
  std::byte* next_ = nullptr;
  std::size_t room_ = 0;  ///< A multiple of the cache line.
};

}  // namespace halyard::mpi::coll
