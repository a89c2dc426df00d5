// Random requests on random clusters, checked against what must hold for any placement.

#include <map>
#include <numeric>
#include <random>

#include "tests/unit/rmaps/support.h"

namespace halyard::rmaps {
namespace {

struct Scenario {
  Options options;
  std::vector<const Topology*> topologies;
  std::vector<int> slots;
  int ranks = 0;
  int width = 1;

  bool oversubscribes() const { return options.oversubscribe.has_value(); }
  bool has_own_cores() const { return options.bind_to == "core" || (width > 1 && options.bind_to.empty()); }
};

class MapperProperties : public InScratchFolder {
 protected:
  MapperProperties() {
    for (const char* shape :
         {"package:2 l3:2 [numa] core:2 pu:2", "package:3 l3:1 core:3 pu:1", "numa:2 l3:2 core:4 pu:4"}) {
      Topology& topology = shapes_.emplace_back(synthetic(shape));
      for (const char* name : {"ib0", "ib1"}) {
        Device& device = topology.devices.emplace_back(Device{name, Device::Kind::rdma, {}});
        for (std::size_t node = 0; node < topology.objects(Level::numa).size(); ++node)
          device.distances.push_back(between(0, 3));
      }
    }
  }

  int between(int low, int high) { return low + static_cast<int>(random_() % (high - low + 1)); }
  std::string one_of(std::initializer_list<const char*> words) { return words.begin()[random_() % words.size()]; }

  Scenario scenario() {
    Scenario made;
    for (int host = between(1, 4); host > 0; --host) {
      made.topologies.push_back(&shapes_[random_() % shapes_.size()]);
      made.slots.push_back(between(0, 12));
      made.options.granted.push_back({format("n{}", made.slots.size()), made.slots.back(), made.slots.back() + 3});
    }
    for (int app = between(1, 3); app > 0; --app) {
      const int count = between(1, 8);
      made.options.apps.push_back({.count = std::to_string(count)});
      made.ranks += count;
    }
    made.width = std::max(between(-2, 3), 1);
    made.options.map_by = one_of({"", "slot", "node", "core", "l3cache", "numa", "package", "numa:span", "slot:span",
                                  "ppr:2:package", "ppr:5:node", "dist:auto", "dist:ib1:span"});
    if (made.width > 1) made.options.map_by += format(":PE={}", made.width);
    made.options.rank_by = one_of({"", "", "slot", "node", "package", "numa:span", "core:fill"});
    made.options.bind_to =
        made.width > 1 ? one_of({"", "core"}) : one_of({"", "core", "core", "none", "core:overload-allowed"});
    if (between(0, 3) == 0) made.options.oversubscribe = true;
    return made;
  }

 private:
  std::mt19937 random_{20};
  std::vector<Topology> shapes_;
};

void expect_each_rank_once(const Scenario& scenario, const Placement& placement) {
  std::vector<int> apps;
  for (const AppOptions& app : scenario.options.apps)
    apps.insert(apps.end(), std::stoi(app.count), apps.empty() ? 0 : apps.back() + 1);
  ASSERT_EQ(placement.ranks.size(), apps.size());
  std::vector<int> on_host(scenario.slots.size());
  for (std::size_t rank = 0; rank < apps.size(); ++rank) {
    EXPECT_EQ(placement.ranks[rank].app, apps[rank]);
    EXPECT_EQ(placement.ranks[rank].local_rank, on_host[placement.ranks[rank].host]++);
  }
  for (std::size_t host = 0; host < on_host.size(); ++host) {
    EXPECT_EQ(placement.use[host].ranks, on_host[host]);
    EXPECT_LE(on_host[host], scenario.slots[host] + (scenario.oversubscribes() ? 3 : 0));
  }
}

/// Ranks with cores of their own share nothing. Other bindings hold no more ranks than cores, unless that is allowed.
void expect_no_overlap(const Scenario& scenario, const Placement& placement) {
  std::set<std::pair<int, int>> taken;
  std::map<std::pair<int, std::vector<int>>, std::size_t> sharers;
  for (const Rank& rank : placement.ranks) {
    const Topology& topology = *scenario.topologies[rank.host];
    const std::vector<int>& pus = placement.bindings[rank.binding].pus;
    const std::size_t cores = pus.size() / topology.objects(Level::core).front().size();
    for (const int pu : pus) EXPECT_LT(pu, topology.threads.size());
    if (scenario.has_own_cores()) {
      EXPECT_EQ(cores, scenario.width);
      for (const int pu : pus) EXPECT_TRUE(taken.emplace(rank.host, pu).second);
    } else if (scenario.options.bind_to == "none") {
      EXPECT_TRUE(pus.empty());
    } else if (scenario.options.bind_to.empty() && !pus.empty()) {
      EXPECT_LE((++sharers[{rank.host, pus}]), cores);
    }
  }
}

/// With no count per object and no CPUs reserved, only the slots can be too few.
bool must_succeed(const Scenario& scenario) {
  const int spare = scenario.oversubscribes() ? 3 * static_cast<int>(scenario.slots.size()) : 0;
  return !scenario.has_own_cores() && !scenario.options.map_by.starts_with("ppr") &&
         scenario.ranks <= std::accumulate(scenario.slots.begin(), scenario.slots.end(), spare);
}

TEST_F(MapperProperties, HoldForRandomRequests) {
  constexpr int trials = 10000;
  int mapped = 0;
  for (int trial = 0; trial < trials && !HasFailure(); ++trial) {
    const Scenario made = scenario();
    SCOPED_TRACE(format("trial {}: map by {}, rank by {}, bind to {}", trial, made.options.map_by, made.options.rank_by,
                        made.options.bind_to));
    try {
      const Placement placement = place(make_request(made.options), [&](const Host& host) -> const Topology& {
        return *made.topologies[std::stoi(host.name.substr(1)) - 1];
      });
      expect_each_rank_once(made, placement);
      expect_no_overlap(made, placement);
      ++mapped;
    } catch (const Error& error) {
      EXPECT_FALSE(must_succeed(made)) << error.what();
    }
  }
  EXPECT_GT(mapped, trials / 2);
}

}  // namespace
}  // namespace halyard::rmaps
