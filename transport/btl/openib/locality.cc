#include "transport/btl/openib/locality.h"

#include <sched.h>

#include <cstdlib>

#include "runtime/owned.h"
#include "runtime/text_file.h"
#include "runtime/topology.h"
#include "runtime/words.h"

namespace halyard::btl::openib {
namespace {

bool exists(const std::string& path) { return access(path.c_str(), F_OK) == 0; }

/// Empty if there is no such file.
std::string attribute(const std::string& path) {
  return exists(path) ? std::string(trim(read_text_file("file", path))) : "";
}

/// Such as "0-3,8-11", from the PCI device that `path` is or lies below.
std::string local_cpus(const std::string& path) {
  const Owned<char, std::free> resolved(realpath(path.c_str(), nullptr));
  for (std::string folder = resolved ? resolved.get() : ""; !folder.empty(); folder.resize(folder.rfind('/'))) {
    if (std::string cpus = attribute(folder + "/local_cpulist"); !cpus.empty()) return cpus;
  }
  return "";
}

bool runs_only_on(std::string_view cpu_list) {
  cpu_set_t others;
  if (sched_getaffinity(0, sizeof others, &others) != 0) return false;
  for (const std::string_view range : split(cpu_list, ",")) {
    const std::vector<std::string_view> ends = split(range, "-");
    const int last = std::min(parse_integer<int>(ends.back()).value_or(-1), CPU_SETSIZE - 1);
    for (int cpu = parse_integer<int>(ends.front()).value_or(0); cpu <= last; ++cpu) CPU_CLR(cpu, &others);
  }
  return CPU_COUNT(&others) == 0;
}

}  // namespace

std::string parent_interface(const std::string& path) { return attribute(path + "/parent"); }

Nearness nearness_of(const std::string& device, const std::string& path) {
  const std::string parent = parent_interface(path);
  if (const char* const named = std::getenv(near_device_variable); named != nullptr && *named != '\0') {
    if (named == device || named == parent || exists(path + "/device/net/" + named)) return Nearness::named_by_launcher;
  }
  const std::string cpus = local_cpus(parent.empty() ? path : "/sys/class/net/" + parent);
  return !cpus.empty() && runs_only_on(cpus) ? Nearness::shares_cpus : Nearness::far;
}

}  // namespace halyard::btl::openib
