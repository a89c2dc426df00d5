#pragma once

#include <mpi.h>

#include "mpi/api/handles.h"
#include "runtime/error.h"

namespace halyard::mpi {

/// An `Error` with an MPI error code. Any other `Error` counts as MPI_ERR_OTHER.
class MpiError : public Error {
 public:
  template <class... Arguments>
  [[gnu::cold]] MpiError(int code, fmt::format_string<const Arguments&...> problem, const Arguments&... arguments)
      : Error(problem, arguments...), code_(code) {}

  template <class... Arguments>
  MpiError&& note(fmt::format_string<const Arguments&...> line, const Arguments&... arguments) && {
    std::move(*this).Error::note(line, arguments...);
    return std::move(*this);
  }

  /// Names the communicator whose handler is to be called, where the failing function has none among its arguments.
  MpiError&& on(Ref<Comm> comm) && {
    comm_ = std::move(comm);
    return std::move(*this);
  }

  int code() const { return code_; }
  const Ref<Comm>& comm() const { return comm_; }

 private:
  int code_;
  Ref<Comm> comm_;
};

}  // namespace halyard::mpi
