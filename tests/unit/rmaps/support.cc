#include "tests/unit/rmaps/support.h"

#include <algorithm>

#include "runtime/words.h"

namespace halyard::rmaps {

Topology synthetic(const std::string& description) {
  ::setenv("HWLOC_SYNTHETIC", description.c_str(), 1);
  Topology topology = load_topology(TopologyDetail::cpus);
  ::unsetenv("HWLOC_SYNTHETIC");
  return topology;
}

Placement place_on(const Topology& topology, const Options& options) {
  return place(make_request(options), [&](const Host&) -> const Topology& { return topology; });
}

std::string sketch(const Placement& placement) {
  std::vector<std::string> ranks;
  for (const Rank& rank : placement.ranks) {
    const std::vector<int>& pus = placement.bindings[rank.binding].pus;
    std::vector<std::string> each(pus.size());
    std::ranges::transform(pus, each.begin(), [](int pu) { return std::to_string(pu); });
    const bool is_run = pus.size() > 1 && pus.back() - pus.front() + 1 == std::ssize(pus);
    const std::string text = is_run ? each.front() + "-" + each.back() : join(each, ",");
    ranks.push_back(placement.hosts[rank.host].name + ":" + (text.empty() ? "-" : text));
  }
  return join(ranks, " ");
}

std::vector<AppOptions> on(const std::string& hosts, const std::string& count) {
  return {{.count = count, .hosts = {hosts}}};
}

}  // namespace halyard::rmaps
