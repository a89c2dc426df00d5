#include "mpi/api/arguments.h"
#include "mpi/api/env.h"
#include "mpi/info/info.h"
#include "transport/pml/pml.h"

namespace halyard::mpi {

void* alloc_mem(Count size, const Info* /*info*/) {
  void* const address = pml::allocate(static_cast<std::size_t>(not_negative(size, "size", MPI_ERR_ARG)));
  if (address == nullptr) throw MpiError(MPI_ERR_NO_MEM, "cannot allocate {} bytes", size);
  return address;
}

void free_mem(void* base) { pml::deallocate(base); }

}  // namespace halyard::mpi
