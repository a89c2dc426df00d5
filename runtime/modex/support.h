#pragma once

#include <string>

namespace halyard {

/// What the kernel calls this host. No name service is asked.
std::string this_host_name();

/// The exit status of a job aborted with `code`: its low byte, or 1 where that would look like success.
int abort_status(int code);

}  // namespace halyard
