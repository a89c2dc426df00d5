#include "mpi/api/callbacks.h"

#include <limits>

#include "mpi/api/mpi_error.h"

namespace halyard::mpi {
namespace {

template <class Length>
UserFunction user_function(void (*function)(void*, void*, Length*, MPI_Datatype*)) {
  if (function == nullptr) throw MpiError(MPI_ERR_ARG, "user_fn is NULL");
  return {[function](const void* in, void* inout, std::int64_t count, MPI_Datatype type) {
            auto length = static_cast<Length>(count);
            function(const_cast<void*>(in), inout, &length, &type);
          },
          std::numeric_limits<Length>::max()};
}

// In the standard ABI the predefined callbacks are not functions: 0 does nothing, and 1 copies the value.
template <class Handle>
CopyFunction copy_function(int (*function)(Handle, int, void*, void*, void*, int*)) {
  return [function](int object, int keyval, void* state, void* value, void*& copy, bool& keep) {
    const auto predefined = reinterpret_cast<std::uintptr_t>(function);
    int flag = predefined == 1 ? 1 : 0;
    copy = value;
    const int code =
        predefined <= 1 ? MPI_SUCCESS : function(as_handle<Handle>(object), keyval, state, value, &copy, &flag);
    keep = flag != 0;
    return code;
  };
}

template <class Handle>
DeleteFunction delete_function(int (*function)(Handle, int, void*, void*)) {
  return [function](int object, int keyval, void* value, void* state) {
    return function == nullptr ? MPI_SUCCESS : function(as_handle<Handle>(object), keyval, value, state);
  };
}

}  // namespace

UserFunction c_callback(MPI_User_function* function) { return user_function(function); }
UserFunction c_callback(MPI_User_function_c* function) { return user_function(function); }
CopyFunction c_callback(MPI_Comm_copy_attr_function* function) { return copy_function(function); }
CopyFunction c_callback(MPI_Type_copy_attr_function* function) { return copy_function(function); }
DeleteFunction c_callback(MPI_Comm_delete_attr_function* function) { return delete_function(function); }
DeleteFunction c_callback(MPI_Type_delete_attr_function* function) { return delete_function(function); }

ErrorFunction c_callback(MPI_Comm_errhandler_function* function) {
  if (function == nullptr) throw MpiError(MPI_ERR_ARG, "the error handler's function is NULL");
  return [function](int object, int code) {
    auto comm = as_handle<MPI_Comm>(object);
    function(&comm, &code);
  };
}

}  // namespace halyard::mpi
