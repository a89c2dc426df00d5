#pragma once

#include "mpi/coll/immediate.h"
#include "mpi/coll/schedule.h"
#include "mpi/coll/tuned/choice.h"

namespace halyard::mpi::coll {

/// Runs `algorithm(executor)` to its end.
template <class Algorithm>
void run_blocking(Comm& comm, const Algorithm& algorithm) {
  Immediate executor(comm);
  algorithm(executor);
  executor.finish();
}

/// Runs `algorithm(executor, team)` as the communicator's next collective. The blocking form has no request.
/// `number` is the same on all ranks, unless they have chosen differently by mistake.
template <class Algorithm>
MPI_Request run(Comm& comm, Form form, const Algorithm& algorithm, int number = 0) {
  const Team team(comm, form);
  if (form == Form::blocking) {
    run_blocking(comm, [&](Immediate& executor) {
      executor.enlist(team, number);
      algorithm(executor, team);
    });
    return MPI_REQUEST_NULL;
  }
  auto schedule = std::make_unique<Schedule>(comm, form);
  schedule->enlist(team, number);
  algorithm(*schedule, team);
  return Schedule::launch(std::move(schedule));
}

/// Runs `algorithm(executor, team, method)` with the chosen method.
template <class Algorithm>
[[gnu::always_inline]] inline MPI_Request run(Comm& comm, Form form, const tuned::Choice& choice,
                                              const Algorithm& algorithm) {
  const tuned::Method method = choice.take();
  return run(
      comm, form, [&](auto& executor, const Team& team) { algorithm(executor, team, method); }, method.algorithm);
}

/// For the ranks of an intercommunicator that pass MPI_PROC_NULL as the root: they only count the call.
inline MPI_Request stand_by(tuned::Collective collective, Comm& comm, Form form) {
  tuned::record_algorithm(collective, 0);
  return run(comm, form, [](auto& /*executor*/, const Team& /*team*/) {});
}

}  // namespace halyard::mpi::coll
