#include <climits>

#include "mpi/api/attribute.h"
#include "mpi/comm/comm.h"
#include "mpi/env/state.h"
#include "mpi/errors/codes.h"

namespace halyard::mpi {
namespace {

std::optional<int> predefined_value(int keyval) {
  switch (keyval) {
    case MPI_TAG_UB:
      return INT_MAX;
    case MPI_IO:
      return MPI_ANY_SOURCE;
    case MPI_HOST:
      return MPI_PROC_NULL;
    case MPI_WTIME_IS_GLOBAL:
      return 0;
    case MPI_APPNUM:
      return current_job()->app_number;
    case MPI_LASTUSEDCODE:
      return last_used_code();
    case MPI_UNIVERSE_SIZE:
      return current_job()->universe_size;
    default:
      return std::nullopt;
  }
}

/// Every communicator has these. C programs are given the value's address.
std::optional<void*> predefined_attribute(int keyval) {
  static int values[MPI_UNIVERSE_SIZE - MPI_TAG_UB + 1];
  const auto value = predefined_value(keyval);
  if (!value) return std::nullopt;
  int& stored = values[keyval - MPI_TAG_UB];
  // Other threads may be reading it.
  if (stored != *value) stored = *value;
  return &stored;
}

}  // namespace

int comm_create_keyval(CopyFunction comm_copy_attr_fn, DeleteFunction comm_delete_attr_fn, void* extra_state) {
  return create_keyval(KeyKind::comm, std::move(comm_copy_attr_fn), std::move(comm_delete_attr_fn), extra_state);
}

void comm_free_keyval(int& comm_keyval) { free_keyval(KeyKind::comm, comm_keyval); }

void comm_set_attr(Comm& comm, int comm_keyval, void* attribute_val) {
  comm.attributes().set(comm.handle_value(), comm_keyval, attribute_val);
}

bool comm_get_attr(Comm& comm, int comm_keyval, void*& attribute_val) {
  auto value = predefined_attribute(comm_keyval);
  if (!value) value = comm.attributes().get(comm_keyval);
  if (value) attribute_val = *value;
  return value.has_value();
}

void comm_delete_attr(Comm& comm, int comm_keyval) { comm.attributes().erase(comm.handle_value(), comm_keyval); }

}  // namespace halyard::mpi
