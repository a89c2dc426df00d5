#pragma once

// The checks and conversions that the kinds of the function table name. The good case is inline, the message cold.

#include <limits>

#include "mpi/api/data.h"
#include "mpi/api/mpi_error.h"
#include "mpi/api/types.h"
#include "mpi/comm/comm.h"

namespace halyard::mpi {

[[noreturn, gnu::cold]] void throw_negative(Count value, const char* name, int error_class);
[[noreturn, gnu::cold]] void throw_null(const char* name);
[[noreturn, gnu::cold]] void throw_bad_rank(int rank, const char* name, const Comm& comm, int error_class);
[[noreturn, gnu::cold]] void throw_too_large(Count value, const char* name);

template <class Integer>
Integer not_negative(Integer value, const char* name, int error_class) {
  if (value < 0) [[unlikely]]
    throw_negative(value, name, error_class);
  return value;
}

template <class T>
T* not_null(T* pointer, const char* name) {
  if (pointer == nullptr) [[unlikely]]
    throw_null(name);
  return pointer;
}

template <class T>
std::span<T> checked_array(T* values, Count length, const char* name) {
  if (length <= 0) return {};
  return {not_null(values, name), static_cast<std::size_t>(length)};
}

inline bool is_peer(int rank, const Comm& comm) {
  return static_cast<unsigned>(rank) < static_cast<unsigned>(comm.peer_count());
}

inline int checked_destination(int rank, const char* name, const Comm& comm) {
  if (!is_peer(rank, comm) && rank != MPI_PROC_NULL) [[unlikely]]
    throw_bad_rank(rank, name, comm, MPI_ERR_RANK);
  return rank;
}

inline int checked_source(int rank, const char* name, const Comm& comm) {
  return rank == MPI_ANY_SOURCE ? rank : checked_destination(rank, name, comm);
}

inline int checked_root(int root, const Comm& comm) {
  if (!is_peer(root, comm) && !(comm.is_inter() && (root == MPI_ROOT || root == MPI_PROC_NULL))) [[unlikely]]
    throw_bad_rank(root, "root", comm, MPI_ERR_ROOT);
  return root;
}

inline int checked_tag_or_any(int tag, const char* name) {
  return tag == MPI_ANY_TAG ? tag : not_negative(tag, name, MPI_ERR_TAG);
}

/// Null for MPI_INFO_NULL.
const Info* optional_info(MPI_Info handle, const char* name);

template <class T>
void require_held(T& object, const char* name) {
  if (!object.is_held()) throw MpiError(Handles<T>::kind.error_class, "{} was freed already", name);
}

template <class Integer>
Integer narrow(Count value, const char* name) {
  if (value != static_cast<Integer>(value)) throw_too_large(value, name);
  return static_cast<Integer>(value);
}

template <class Integer>
Integer narrow_or_undefined(Count value) {
  return value > std::numeric_limits<Integer>::max() ? MPI_UNDEFINED : static_cast<Integer>(value);
}

}  // namespace halyard::mpi
