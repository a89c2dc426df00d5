#pragma once

#include <optional>
#include <string>

namespace halyard {

/// How many CPUs' worth of time this process's cgroups (version 1 or 2) allow, if they set a limit.
std::optional<double> cpu_quota(const std::string& membership = "/proc/self/cgroup",
                                const std::string& mount = "/sys/fs/cgroup");

}  // namespace halyard
