#pragma once

#include <map>

#include "transport/btl/sm/segment.h"

namespace halyard::btl::sm {

/// Application buffers that lie in the segment, where peers copy to and from them with plain loads and stores.
class Heap {
 public:
  explicit Heap(Segment& segment) : segment_(segment) {}
  /// Leaves what is still allocated in place, since applications do use such buffers after MPI_Finalize.
  ~Heap();

  /// Null if ordinary memory will have to do, or does as well.
  void* allocate(std::size_t size);
  bool deallocate(void* address);

  /// Where `bytes` lie in the segment; 0 if they do not.
  Offset offset_of(Bytes bytes) const;
  /// Any process's buffer, valid until the next call. Null if it cannot be mapped.
  std::byte* view(Offset offset, std::size_t size);

 private:
  struct Block {
    Mapping mapping;
    Offset offset;
  };

  Segment& segment_;
  std::map<const std::byte*, Block> blocks_;
  std::multimap<std::size_t, Offset> vacant_by_size_;
  /// These never go stale: they show places in the file, whoever's buffer is there now.
  std::map<Offset, Mapping> views_;
};

}  // namespace halyard::btl::sm
