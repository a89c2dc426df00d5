#include "mpi/coll/scratch.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>
#include <new>

#include "mpi/api/mpi_error.h"

namespace halyard::mpi::coll {

/// The header of `capacity` bytes.
struct alignas(cache_line) Scratch::Block {
  Block* next;
  std::size_t capacity;
};

namespace {

using Block = Scratch::Block;

constexpr std::size_t smallest_block = 4 * KiB;
constexpr std::size_t cache_limit = 64 * MiB;

/// Idle blocks, in one list for each power of two.
class BlockCache {
 public:
  Block* take(std::size_t bytes) {
    if (bytes > cache_limit) return allocate(bytes);
    const std::size_t capacity = std::bit_ceil(std::max(bytes, smallest_block));
    Block*& list = list_for(capacity);
    return list == nullptr ? allocate(capacity) : pop(list);
  }

  void put(Block* block) {
    if (block->capacity > cache_limit) return std::free(block);
    if (held_ + block->capacity > cache_limit) make_room(block->capacity);
    held_ += block->capacity;
    block->next = std::exchange(list_for(block->capacity), block);
  }

 private:
  [[gnu::noinline]] static Block* allocate(std::size_t bytes) {
    const std::size_t capacity = round_up(bytes, cache_line);
    void* memory = bytes > PTRDIFF_MAX ? nullptr : std::aligned_alloc(cache_line, sizeof(Block) + capacity);
    if (memory == nullptr) throw MpiError(MPI_ERR_NO_MEM, "cannot allocate {} bytes of scratch space", bytes);
    return new (memory) Block{nullptr, capacity};
  }

  /// What was used last is likeliest to be wanted again, so older blocks give way to it, largest first.
  [[gnu::noinline]] void make_room(std::size_t bytes) {
    for (auto list = lists_.rbegin(); list != lists_.rend(); ++list) {
      while (*list != nullptr && held_ + bytes > cache_limit) std::free(pop(*list));
    }
  }

  Block* pop(Block*& list) {
    held_ -= list->capacity;
    return std::exchange(list, list->next);
  }

  Block*& list_for(std::size_t capacity) { return lists_[std::countr_zero(capacity)]; }

  std::array<Block*, std::bit_width(cache_limit)> lists_{};
  std::size_t held_ = 0;
};

constinit BlockCache cache;

}  // namespace

void Scratch::add_block(std::size_t bytes) {
  Block* block = cache.take(bytes);
  block->next = std::exchange(blocks_, block);
  next_ = reinterpret_cast<std::byte*>(block + 1);
  room_ = block->capacity;
}

void Scratch::give_back() {
  while (blocks_ != nullptr) cache.put(std::exchange(blocks_, blocks_->next));
}

}  // namespace halyard::mpi::coll
