#pragma once

#include <cstddef>
#include <memory>

namespace halyard::bench {

enum class Memory { heap, mpi_alloc_mem };

/// Byte `offset` of the data that `rank` sends under `seed`. Every byte changes from one seed to the next.
inline unsigned char pattern(int seed, int rank, std::size_t offset) {
  return static_cast<unsigned char>(seed + 101 * rank + offset + (offset >> 8) * 7 + (offset >> 16) * 13);
}

/// Zeroed bytes, so that every page exists before anything is timed.
class Buffer {
 public:
  explicit Buffer(std::size_t size, Memory memory = Memory::heap);

  unsigned char* data() const { return bytes_.get(); }
  std::size_t size() const { return size_; }

  void fill(int seed, int rank);
  bool holds(int seed, int rank) const { return holds(0, size_, seed, rank, 0); }
  /// Whether `length` bytes at `offset` are those that `rank` has at `source_offset`.
  bool holds(std::size_t offset, std::size_t length, int seed, int rank, std::size_t source_offset) const;

 private:
  std::unique_ptr<unsigned char, void (*)(void*)> bytes_;
  std::size_t size_;
};

}  // namespace halyard::bench
