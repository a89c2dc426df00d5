#pragma once

#include "mpi/coll/immediate.h"
#include "mpi/coll/schedule.h"

namespace halyard::mpi::coll {

/// Runs `algorithm(executor)` to its end.
template <class Algorithm>
void run_blocking(Comm& comm, const Algorithm& algorithm) {
  Immediate executor(comm);
  algorithm(executor);
  executor.finish();
}

/// Runs `algorithm(executor, team)` as the communicator's next collective. The blocking form has no request.
template <class Algorithm>
MPI_Request run(Comm& comm, Form form, const Algorithm& algorithm) {
  const Team team(comm, form);
  if (form == Form::blocking) {
    run_blocking(comm, [&](Immediate& executor) { algorithm(executor, team); });
    return MPI_REQUEST_NULL;
  }
  auto schedule = std::make_unique<Schedule>(comm, form);
  algorithm(*schedule, team);
  return Schedule::launch(std::move(schedule));
}

/// For the ranks of an intercommunicator that pass MPI_PROC_NULL as the root: they only count the call.
inline MPI_Request stand_by(Comm& comm, Form form) {
  return run(comm, form, [](auto& /*executor*/, const Team& /*team*/) {});
}

}  // namespace halyard::mpi::coll
