#pragma once

#include <string>

namespace halyard {

/// What the kernel calls this host. No name service is asked.
std::string this_host_name();

/// The exit status of a job aborted with `code`: its low byte, or 1 where that would look like success.
int abort_status(int code);

/// Writes out what the C library has buffered, before an abort. Gives up on a stream that another thread is blocked in.
void flush_streams();

}  // namespace halyard
