#include "mpi/api/arguments.h"

#include "mpi/info/info.h"

namespace halyard::mpi {

void throw_negative(Count value, const char* name, int error_class) {
  throw MpiError(error_class, "{} is {}, but cannot be negative", name, value);
}

void throw_null(const char* name) { throw MpiError(MPI_ERR_ARG, "{} is NULL", name); }

void throw_bad_rank(int rank, const char* name, const Comm& comm, int error_class) {
  throw MpiError(error_class, "{} is {}, but the {} has ranks 0 to {}", name, rank,
                 comm.is_inter() ? "remote group" : "communicator", comm.peer_count() - 1);
}

void throw_too_large(Count value, const char* name) {
  throw MpiError(MPI_ERR_VALUE_TOO_LARGE, "{} would be {}, which does not fit its type", name, value)
      .note("use the function's large-count form, whose name ends in _c");
}

void throw_uncommitted(const char* name) {
  throw MpiError(MPI_ERR_TYPE, "{} is not committed", name).note("call MPI_Type_commit first");
}

void check_unusual_data(const void* address, Count count, const Datatype& type, const char* address_name,
                        const char* count_name) {
  not_negative(count, count_name, MPI_ERR_COUNT);
  if (Count bytes = 0; __builtin_mul_overflow(count, type.size(), &bytes)) {
    throw MpiError(MPI_ERR_COUNT, "{} is {}, and so many elements of {} bytes exceed 64 bits", count_name, count,
                   type.size());
  }
  if (address == MPI_IN_PLACE) throw MpiError(MPI_ERR_BUFFER, "{} cannot be MPI_IN_PLACE here", address_name);
  if (type.true_lower_bound() == 0) {
    throw MpiError(MPI_ERR_BUFFER, "{} is NULL, but {} is {}", address_name, count_name, count);
  }
}

const Info* optional_info(MPI_Info handle, const char* name) {
  return handle == MPI_INFO_NULL ? nullptr : &resolve<Info>(handle, name);
}

}  // namespace halyard::mpi
