#pragma once

#include <string>

// What sysfs says of where an RDMA device is. `path` is the device's folder there.
namespace halyard::btl::openib {

enum class Nearness { far, shares_cpus, named_by_launcher };

/// To this thread.
Nearness nearness_of(const std::string& device, const std::string& path);

/// The network interface that a Soft-RoCE device runs on. Empty for a real adapter.
std::string parent_interface(const std::string& path);

}  // namespace halyard::btl::openib
