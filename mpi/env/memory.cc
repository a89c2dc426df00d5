#include <bit>
#include <charconv>

#include "mpi/api/arguments.h"
#include "mpi/api/env.h"
#include "mpi/info/info.h"
#include "transport/pml/pml.h"

namespace halyard::mpi {
namespace {

std::size_t alignment_in(const Info* info) {
  const auto text = info != nullptr ? info->get("mpi_minimum_memory_alignment") : std::nullopt;
  if (!text) return 1;
  std::size_t alignment = 0;
  std::from_chars(text->data(), text->data() + text->size(), alignment);
  if (!std::has_single_bit(alignment)) {
    throw MpiError(MPI_ERR_INFO_VALUE, "mpi_minimum_memory_alignment is '{}', which is no power of two", *text);
  }
  return alignment;
}

}  // namespace

void* alloc_mem(Count size, const Info* info) {
  void* const address =
      pml::allocate(static_cast<std::size_t>(not_negative(size, "size", MPI_ERR_ARG)), alignment_in(info));
  if (address == nullptr) throw MpiError(MPI_ERR_NO_MEM, "cannot allocate {} bytes", size);
  return address;
}

void free_mem(void* base) { pml::deallocate(base); }

}  // namespace halyard::mpi
