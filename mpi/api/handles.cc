#include "mpi/api/handles.h"

#include <algorithm>
#include <climits>
#include <cstdlib>
#include <new>

#include "mpi/api/mpi_error.h"
#include "mpi/env/state.h"

namespace halyard::mpi {
namespace {

template <class T>
void resize(T*& array, std::size_t size) {
  void* larger = std::realloc(array, size * sizeof(T));
  if (larger == nullptr) throw std::bad_alloc();
  array = static_cast<T*>(larger);
}

}  // namespace

void HandleTable::set(std::uint32_t index, void* object) {
  if (size_ == 0) grow();
  slots_[index] = object;
}

void HandleTable::grow() {
  const std::uint32_t used = size_ == 0 ? 0 : size_ - first_free;
  const std::size_t size = first_free + std::max<std::size_t>(64, 2 * std::size_t{used});
  if (size > INT_MAX) throw MpiError(MPI_ERR_NO_MEM, "all {} handles of one kind are in use", used);
  resize(slots_, size);
  resize(vacant_, size - first_free);
  std::fill(slots_ + size_, slots_ + size, nullptr);
  for (auto index = static_cast<std::uint32_t>(size); index-- > first_free + used;) vacant_[vacant_count_++] = index;
  size_ = static_cast<std::uint32_t>(size);
}

void throw_bad_handle(const HandleKind& kind, const void* handle, bool is_null, const char* name) {
  if (kind.error_class == MPI_ERR_COMM) require_running();
  if (is_null) throw MpiError(kind.error_class, "{} is {}", name, kind.null_name);
  throw MpiError(kind.error_class, "{} is {}, which is no {}", name, handle, kind.noun)
      .note("it was freed already, was never set, or comes from another MPI's mpi.h");
}

}  // namespace halyard::mpi
