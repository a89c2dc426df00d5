#pragma once

// The application's callbacks, as the core stores them. Each carries its own context, so that a binding can translate
// handles and calling conventions without the core knowing. Objects are named by their handle's integer value.

#include <mpi.h>

#include <cstdint>
#include <functional>

namespace halyard::mpi {

struct UserFunction {
  std::function<void(const void* in, void* inout, std::int64_t count, MPI_Datatype type)> call;
  std::int64_t largest_count;  ///< Longer vectors have to be passed in parts.
};

/// Both return an MPI error code. Neither is ever empty: the predefined callbacks are real functions here.
using CopyFunction = std::function<int(int object, int keyval, void* state, void* value, void*& copy, bool& keep)>;
using DeleteFunction = std::function<int(int object, int keyval, void* value, void* state)>;
using ErrorFunction = std::function<void(int object, int code)>;

UserFunction c_callback(MPI_User_function* function);
UserFunction c_callback(MPI_User_function_c* function);
CopyFunction c_callback(MPI_Comm_copy_attr_function* function);
CopyFunction c_callback(MPI_Type_copy_attr_function* function);
DeleteFunction c_callback(MPI_Comm_delete_attr_function* function);
DeleteFunction c_callback(MPI_Type_delete_attr_function* function);
ErrorFunction c_callback(MPI_Comm_errhandler_function* function);

}  // namespace halyard::mpi
