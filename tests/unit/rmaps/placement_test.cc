#include <sched.h>

#include "rmaps/display.h"
#include "tests/unit/rmaps/support.h"

namespace halyard::rmaps {
namespace {

class Mapper : public InScratchFolder {
 protected:
  Mapper() {
    topology.devices = {{"eth0", Device::Kind::network, {0, 12, 20, 22}},
                        {"ib0", Device::Kind::rdma, {22, 20, 12, 0}},
                        {"ib1", Device::Kind::rdma, {20, 22, 0, 12}}};
  }

  std::string placed(const Options& options) const { return sketch(place_on(topology, options)); }
  std::string placed_locally(const std::string& count, Options options = {}) const {
    options.apps = {{.count = count}};
    options.local_host = "h";
    return placed(options);
  }

  Topology topology = synthetic("package:2 numa:2 core:2 pu:1");
};

TEST_F(Mapper, ALocalJobIsBoundOnlyWhenItFillsTheHost) {
  EXPECT_EQ(placed_locally("2"), "h:- h:-");
  EXPECT_EQ(placed_locally(""), "h:0 h:1 h:2 h:3 h:4 h:5 h:6 h:7");
  EXPECT_EQ(placed_locally("9"), "h:- h:- h:- h:- h:- h:- h:- h:- h:-");
  EXPECT_EQ(placed_locally("2", {.map_by = "core"}), "h:0 h:1");
  EXPECT_EQ(placed_locally("3", {.cpu_set = "1,4"}), "h:1,4 h:1,4 h:1,4");
  EXPECT_TRUE(fails_with([&] { placed_locally("9", {.oversubscribe = false}); }, {"9 ranks on 8 slots"}));
  EXPECT_TRUE(fails_with([&] { placed_locally("9", {.bind_to = "core"}); }, {"room for 8", "overload-allowed"}));
}

TEST_F(Mapper, TeamsOfThreadsGetTheirCoresOrTheWholeHost) {
  const auto teams = [](const char* count, const char* threads, std::vector<std::string> hosts = {}) {
    return AppOptions{.count = count, .hosts = std::move(hosts), .omp_num_threads = threads};
  };
  EXPECT_EQ(placed({.apps = {teams("2", "3,2")}, .local_host = "h"}), "h:0-2 h:4-6");
  EXPECT_EQ(placed({.apps = {teams("3", "3")}, .local_host = "h"}), "h:- h:- h:-");
  EXPECT_EQ(placed({.apps = {teams("", "4", {"a:3,b:2"})}}), "a:- a:- a:- b:0-3 b:4-7");
  EXPECT_EQ(placed({.apps = {teams("2", "3")}, .bind_to = "core", .local_host = "h"}), "h:0 h:1");
  EXPECT_EQ(placed({.apps = {teams("4", "4", {"a:8,b:8"})}}), "a:0-3 a:4-7 b:0-3 b:4-7");
  EXPECT_EQ(placed({.apps = {teams("1", "", {"a:8,b:8"}), teams("3", "3")}}), "a:0 a:1-3 a:4-6 b:0-2");
}

TEST_F(Mapper, ABindingMayBeWiderThanTheMappingInOldSpelling) {
  EXPECT_EQ(placed({.apps = on("a:5"), .map_by = "core", .bind_to = "socket"}), "a:0-3 a:0-3 a:0-3 a:0-3 a:4-7");
  const Options by_numa{.apps = on("a:2"), .map_by = "numa", .bind_to = "package"};
  EXPECT_TRUE(fails_with([&] { placed(by_numa); }, {"larger than the numa"}));
  topology = synthetic("package:2 numa:1 core:4 pu:1");
  EXPECT_EQ(placed(by_numa), "a:0-3 a:4-7");
}

TEST_F(Mapper, RanksPerHostCapAnotherMapping) {
  const auto capped = [&](const char* map_by, const char* count = "") {
    return placed({.apps = on("a:8,b:8", count), .map_by = map_by, .ranks_per_host = "2"});
  };
  EXPECT_EQ(capped("socket"), "a:0-3 a:4-7 b:0-3 b:4-7");
  EXPECT_EQ(capped("socket:PE=2", "3"), "a:0-1 a:4-5 b:0-1");
  EXPECT_EQ(capped("node"), "a:0-1 b:0-1 a:0-1 b:0-1");
  EXPECT_EQ(capped("ppr:1:numa"), "a:0-1 a:2-3 b:0-1 b:2-3");
  EXPECT_TRUE(fails_with([&] { capped("core", "5"); }, {"2 per host", "room for 4"}));
}

TEST_F(Mapper, RanksOfSeveralCpusStraddlePackagesOnlyIfTheyMust) {
  EXPECT_EQ(placed({.apps = on("a:8,b:8", "3"), .map_by = "slot:PE=3"}), "a:0-2 a:4-6 b:0-2");
  EXPECT_EQ(placed({.apps = on("a:8,b:8"), .map_by = "core:PE=6"}), "a:0-5 b:0-5");
}

TEST_F(Mapper, RanksPerHostShareOutItsNumaNodes) {
  EXPECT_EQ(placed({.apps = on("a:8,b:8"), .ranks_per_host = "2"}), "a:0-3 a:4-7 b:0-3 b:4-7");
  EXPECT_EQ(placed({.apps = on("a:8"), .ranks_per_host = "6"}), "a:0-1 a:0-1 a:2-3 a:4-5 a:4-5 a:6-7");
  EXPECT_TRUE(
      fails_with([&] { placed({.apps = on("a:8", "3"), .ranks_per_package = "1"}); }, {"1 per package", "room for 2"}));
}

TEST_F(Mapper, OversubscriptionIsEvenAndStopsAtMaxSlots) {
  write("hosts", "a slots=1 max_slots=2\nb slots=1 max_slots=4\n");
  const auto ranks = [&](const char* count) {
    return placed({.apps = {{.count = count, .hostfiles = {"hosts"}}}, .oversubscribe = true});
  };
  EXPECT_EQ(ranks("5"), "a:- a:- b:- b:- b:-");
  EXPECT_TRUE(fails_with([&] { ranks("7"); }, {"7 ranks on 6 slots", "max_slots"}));
}

TEST_F(Mapper, OverloadGoesRoundAgain) {
  EXPECT_EQ(placed({.apps = on("a:5"), .map_by = "slot:pe-list=2-4", .bind_to = "core:overload-allowed"}),
            "a:2 a:3 a:4 a:2 a:3");
}

TEST_F(Mapper, RankingTakesTheOldObjects) {
  const auto ranked = [&](const char* rank_by) {
    return placed({.apps = on("a:3,b:3"), .map_by = "socket", .rank_by = rank_by, .bind_to = "core"});
  };
  EXPECT_EQ(ranked("socket"), "a:0 a:4 a:1 b:0 b:4 b:1");
  EXPECT_EQ(ranked("core"), "a:0 a:1 a:4 b:0 b:1 b:4");
  EXPECT_EQ(ranked("socket:span"), "a:0 a:4 b:0 b:4 a:1 b:1");
}

TEST_F(Mapper, BindingsUseTheKernelsNumbers) {
  topology = synthetic("package:1 core:2 pu:2(indexes=0,2,1,3)");
  EXPECT_EQ(placed({.apps = on("a:2")}), "a:0,2 a:1,3");
  EXPECT_EQ(placed({.apps = on("a:2"), .map_by = "core", .bind_to = "hwthread"}), "a:0 a:1");
}

TEST_F(Mapper, NearADeviceNumaNodesFillByDistance) {
  EXPECT_EQ(placed({.apps = on("a:5"), .map_by = "dist:DEVICE=ib0"}), "a:6-7 a:6-7 a:4-5 a:4-5 a:2-3");
  EXPECT_EQ(placed({.apps = on("a:3"), .map_by = "dist:DEVICE=ib1:PE=2"}), "a:4-5 a:6-7 a:0-1");
  EXPECT_EQ(placed({.apps = on("a:2"), .map_by = "dist:DEVICE=ib0:PE=3"}), "a:4,6,7 a:2,3,5");
  EXPECT_TRUE(
      fails_with([&] { placed({.apps = on("a"), .map_by = "dist:ib9"}); }, {"on a", "\"ib9\"", "eth0, ib0, ib1"}));
}

TEST_F(Mapper, SeveralDevicesGetABlockEachAndKeepTheirOwnNodes) {
  const Placement placement = place_on(topology, {.apps = on("a:5"), .map_by = "dist:device=auto", .bind_to = "core"});
  EXPECT_EQ(sketch(placement), "a:6 a:7 a:2 a:4 a:5");
  EXPECT_EQ(placement.device(2) + " " + placement.device(3), "ib0 ib1");
}

TEST_F(Mapper, HostsMayDiffer) {
  Topology small = synthetic("numa:2 core:1 pu:2");
  small.devices = {{"eth7", Device::Kind::network, {20, 0}}};
  const Request request = make_request({.apps = on("a:2,b:*"), .map_by = "dist:auto", .bind_to = "core"});
  const Placement placement =
      place(request, [&](const Host& host) -> const Topology& { return host.name == "a" ? topology : small; });
  EXPECT_EQ(sketch(placement), "a:6 a:4 b:2-3 b:0-1");
  EXPECT_EQ(placement.device(3), "eth7");
}

TEST_F(Mapper, AnUnboundJobNeedsNoTopology) {
  for (const std::vector<AppOptions>& apps : {on("a:2,b:2"), std::vector<AppOptions>{{.count = "4"}}}) {
    const Placement placement = place(make_request({.apps = apps, .bind_to = "none"}),
                                      [](const Host&) -> const Topology& { throw Error("asked"); });
    EXPECT_EQ(placement.ranks.size(), 4);
  }
}

TEST_F(Mapper, ReportsReadAtAGlance) {
  const Placement placement = place_on(topology, {.apps = on("a:1,long:9", "2"), .map_by = "dist:ib0:PE=2"});
  const std::string picture = "[./././.][././B/B]";
  const std::string place = "package 1, cores 6-7 (CPUs 6-7)";
  EXPECT_EQ(
      bindings_text(placement),
      format("rank 0 on a, near ib0: {0} bound to {1}\nrank 1 on long, near ib0: {0} bound to {1}\n", picture, place));
  EXPECT_EQ(map_text(placement), format("2 ranks on 2 hosts: map by distance from ib0, rank by slot, bind to 2 cores\n"
                                        "a: 1 rank, 1 slot\n  rank 0  {0}  {1}, near ib0\n"
                                        "long: 1 rank, 9 slots\n  rank 1  {0}  {1}, near ib0\n",
                                        picture, place));
  EXPECT_EQ(allocation_text(placement), "allocation of 2 hosts\n  a     1 slot, 1 in use\n  long  9 slots, 1 in use\n");
}

TEST(LocalTopology, StaysInsideTheInheritedAffinity) {
  cpu_set_t inherited;
  ASSERT_EQ(::sched_getaffinity(0, sizeof inherited, &inherited), 0);
  const Topology whole = load_topology(TopologyDetail::cpus);
  EXPECT_EQ(whole.threads.size(), CPU_COUNT(&inherited));

  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET(whole.threads.back(), &one);
  ASSERT_EQ(::sched_setaffinity(0, sizeof one, &one), 0);
  const Topology narrowed = load_topology(TopologyDetail::devices);
  ASSERT_EQ(::sched_setaffinity(0, sizeof inherited, &inherited), 0);
  EXPECT_EQ(narrowed.threads, std::vector{whole.threads.back()});
  EXPECT_EQ(narrowed.objects(Level::core).size(), 1);
}

TEST(LocalTopology, CountsTwoKindsOfMemoryAsOneNumaNode) {
  EXPECT_EQ(synthetic("package:2 [numa] [numa] core:2 pu:1").objects(Level::numa).size(), 2);
}

}  // namespace
}  // namespace halyard::rmaps
