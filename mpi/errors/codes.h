#pragma once

// Error codes. Each failure gets a code of its own, from which MPI_Error_string recovers its message (until about a
// hundred more have failed) and MPI_Error_class its class (for ever).

#include <exception>
#include <optional>
#include <string>

#include "mpi/api/mpi_error.h"

namespace halyard::mpi {

/// Carries a code that a callback of the application's returned, which the application gets back unchanged.
class CallbackError : public MpiError {
 public:
  using MpiError::MpiError;
};

/// The code that `function` returns, or puts in a status, for this failure.
[[gnu::cold]] int error_code_for(const std::exception& failure, const char* function) noexcept;

/// As in "MPI_Send: invalid rank (MPI_ERR_RANK): dest is 7, but the communicator has ranks 0 to 1".
std::string describe_failure(const std::exception& failure, const char* function);

/// Both are empty for a number that is no error code.
std::optional<int> class_of(int code);
std::optional<std::string> describe_code(int code);

/// The value of the attribute MPI_LASTUSEDCODE.
int last_used_code();

}  // namespace halyard::mpi
