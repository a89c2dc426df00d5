#include "contrib/bench/program/buffer.h"

#include <mpi.h>

#include <cstring>

namespace halyard::bench {
namespace {

unsigned char* allocate(std::size_t size, Memory memory) {
  if (memory == Memory::heap) return static_cast<unsigned char*>(::operator new(size));
  unsigned char* bytes = nullptr;
  MPI_Alloc_mem(static_cast<MPI_Aint>(size), MPI_INFO_NULL, &bytes);
  return bytes;
}

void free_heap(void* bytes) { ::operator delete(bytes); }
void free_mpi(void* bytes) { MPI_Free_mem(bytes); }

}  // namespace

Buffer::Buffer(std::size_t size, Memory memory)
    : bytes_{allocate(size, memory), memory == Memory::heap ? free_heap : free_mpi}, size_{size} {
  std::memset(data(), 0, size);
}

void Buffer::fill(int seed, int rank) {
  unsigned char* const bytes = data();
  for (std::size_t i = 0, end = size_; i < end; ++i) bytes[i] = pattern(seed, rank, i);
}

bool Buffer::holds(std::size_t offset, std::size_t length, int seed, int rank, std::size_t source_offset) const {
  const unsigned char* const bytes = data() + offset;
  unsigned char difference = 0;
  for (std::size_t i = 0; i < length; ++i) difference |= bytes[i] ^ pattern(seed, rank, source_offset + i);
  return difference == 0;
}

}  // namespace halyard::bench
