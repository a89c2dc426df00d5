#pragma once

#include <cstdint>
#include <string>

#include "runtime/error.h"
#include "runtime/modex/modex.h"

namespace halyard {

/// What the kernel calls this host. No name service is asked.
std::string this_host_name();

/// The same on every host.
std::uint32_t portable_hash(std::string_view text);

/// 0 unless the variable holds a number.
int number_in_environment(const char* variable);

/// Ends a task of a job that cannot start, for a reason that all of its tasks see. Only the task whose `rank_variable`
/// is 0 throws; the others leave it the time to be heard, and exit.
[[noreturn]] void refuse_job(const char* rank_variable, Error reason);

/// Says on stderr why this rank aborts, for launchers that would not.
void report_abort(const JobInfo& job, int code, std::string_view message);

/// The exit status of a job aborted with `code`: its low byte, or 1 where that would look like success.
int abort_status(int code);

/// Writes out what the C library has buffered, before an abort. Gives up on a stream that another thread is blocked in.
void flush_streams();

}  // namespace halyard
