#pragma once

#include "mpi/api/types.h"
#include "mpi/datatype/datatype.h"
#include "transport/layout/buffer.h"

namespace halyard::mpi {

/// Some elements of a committed datatype, in the application's memory.
struct Data {
  void* address;
  Count count;
  Datatype* type;

  layout::Buffer buffer() const { return type->buffer(address, count); }
};

/// A buffer, count and datatype as the application passed them.
struct UncheckedData {
  struct Names {
    const char* address;
    const char* count;
    const char* type;
  };

  const void* address;
  Count count;
  MPI_Datatype type;
  Names names;

  bool in_place() const { return address == MPI_IN_PLACE; }
  /// Refuses MPI_IN_PLACE.
  [[gnu::always_inline]] Data checked() const;
};

[[noreturn, gnu::cold]] void throw_uncommitted(const char* name);
/// Throws unless these unusual values are right after all, as MPI_BOTTOM with absolute addresses is.
[[gnu::cold]] void check_unusual_data(const void* address, Count count, const Datatype& type, const char* address_name,
                                      const char* count_name);

inline Datatype& committed_type(MPI_Datatype handle, const char* name) {
  auto& type = resolve<Datatype>(handle, name);
  if (!type.is_committed()) [[unlikely]]
    throw_uncommitted(name);
  return type;
}

inline Data UncheckedData::checked() const {
  Datatype& resolved = committed_type(type, names.type);
  Count bytes = 0;
  const bool is_sentinel = index_of(address) <= index_of(MPI_IN_PLACE);
  if (count < 0 || __builtin_mul_overflow(count, resolved.size(), &bytes) || (is_sentinel && bytes != 0)) [[unlikely]]
    check_unusual_data(address, count, resolved, names.address, names.count);
  return {const_cast<void*>(address), count, &resolved};
}

}  // namespace halyard::mpi
