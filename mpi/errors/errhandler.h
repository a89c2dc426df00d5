#pragma once

#include <exception>

#include "mpi/api/types.h"
#include "mpi/errors/codes.h"
#include "runtime/wait/library_lock.h"

namespace halyard::mpi {

class Errhandler : public Object {
 public:
  /// Ends the job.
  Errhandler() = default;
  explicit Errhandler(ErrorFunction function) : function_(std::move(function)) {}

  bool is_fatal() const { return !function_; }
  /// Only for a handler that is not fatal.
  void call(int object, int code) const { call_unlocked(function_, object, code); }

 private:
  ErrorFunction function_;
};

/// Hands a failure of `function` to the error handler of the communicator that the failure names, else of `comm`, else
/// (if that is no communicator) of MPI_COMM_SELF. Returns the error code for the application, if the handler returns.
/// What the handler throws passes through, as C++ programs use that to turn errors into exceptions.
[[gnu::cold]] int report_failure(const std::exception& failure, const char* function, MPI_Comm comm);

}  // namespace halyard::mpi
