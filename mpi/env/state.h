#pragma once

#include <atomic>
#include <string_view>

#include "runtime/modex/modex.h"

namespace halyard::mpi {

enum class Phase { not_started, running, finalized };

inline constinit std::atomic<Phase> phase = Phase::not_started;

[[noreturn, gnu::cold]] void throw_not_running();

inline void require_running() {
  if (phase.load(std::memory_order_relaxed) != Phase::running) [[unlikely]]
    throw_not_running();
}

/// Throws unless it is one of the MPI_THREAD_ constants.
void check_thread_level(int required);

/// Null unless MPI is running.
const JobInfo* current_job();

/// Ends the job with one message, to which the launcher adds the rank and host. Works in any phase.
[[noreturn]] void abort_job(int status, std::string_view message);

}  // namespace halyard::mpi
