#pragma once

#include <vector>

#include "tests/mpi/harness.h"

namespace halyard::test {

/// Owns a derived datatype. `out()` is the constructor's last argument.
class Type {
 public:
  Type() = default;
  Type(const Type&) = delete;
  Type& operator=(const Type&) = delete;
  ~Type() {
    if (handle_ != MPI_DATATYPE_NULL) MPI_Type_free(&handle_);
  }

  MPI_Datatype* out() { return &handle_; }
  MPI_Datatype committed() {
    MPI_Type_commit(&handle_);
    return handle_;
  }
  operator MPI_Datatype() const { return handle_; }

 private:
  MPI_Datatype handle_ = MPI_DATATYPE_NULL;
};

/// Size, lower bound, extent, true lower bound and true extent.
using Measures = std::vector<MPI_Count>;

inline Measures measures_of(MPI_Datatype type) {
  Measures all(5);
  MPI_Type_size_c(type, &all[0]);
  MPI_Type_get_extent_c(type, &all[1], &all[2]);
  MPI_Type_get_true_extent_c(type, &all[3], &all[4]);
  return all;
}

inline std::string name_of(MPI_Datatype type) {
  char name[MPI_MAX_OBJECT_NAME];
  int length = 0;
  MPI_Type_get_name(type, name, &length);
  return {name, static_cast<std::size_t>(length)};
}

}  // namespace halyard::test
