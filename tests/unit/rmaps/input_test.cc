#include "tests/unit/rmaps/support.h"

namespace halyard::rmaps {
namespace {

class MapperInput : public InScratchFolder {
 protected:
  std::string placed(const Options& options) const { return sketch(place_on(topology_, options)); }

  static Request with_hostfile(std::string_view text) {
    write("hosts", text);
    return make_request({.apps = {{.hostfiles = {"hosts"}}}, .local_host = "head.site"});
  }

  std::string with_rankfile(std::string_view text, const std::string& bind_to = "") const {
    write("ranks", text);
    return placed({.apps = on("a:2,b:2"), .bind_to = bind_to, .rankfile = "ranks"});
  }

 private:
  Topology topology_ = synthetic("package:2 core:2 pu:2");
};

TEST_F(MapperInput, HostfilesTakeEverySpelling) {
  for (const char* text : {"a slots=3\nb\n", "a:3\nb", "A : 3\nb#c", "a\tSLOTS = 3 # c\r\n\r\nb\r\n", "a\nb\na\nA\n",
                           "a count=1\nb\na cpu=2", "a max-slots=3\nb", "\ufeffa slots= 3 slots_max =9\nb"}) {
    const Request request = with_hostfile(text);
    ASSERT_EQ(request.hosts.size(), 2) << text;
    EXPECT_EQ(request.hosts[0].slots, 3) << text;
    EXPECT_EQ(request.hosts[1].slots, Host::one_per_cpu) << text;
  }
}

TEST_F(MapperInput, HostfilesCarryLoginsAndAddresses) {
  const Request request = with_hostfile("me@a port=2222\n[fd00::1]:2 username=you\nfd00::2\n");
  EXPECT_EQ(format("{}@{}:{}", request.hosts[0].user, request.hosts[0].name, request.hosts[0].port), "me@a:2222");
  EXPECT_EQ(format("{}@{} {}", request.hosts[1].user, request.hosts[1].name, request.hosts[1].slots), "you@fd00::1 2");
  EXPECT_EQ(request.hosts[2].name, "fd00::2");
}

TEST_F(MapperInput, HostfilesCarryDaemonCommands) {
  const Request request = with_hostfile("a prefix='/x  y' slots=2\nb daemon = \"run 'c , d' /bin/e\" slots=3\n");
  EXPECT_EQ(request.hosts[0].daemon, (std::vector<std::string>{"/x  y/bin/halyardd"}));
  EXPECT_EQ(request.hosts[1].daemon, (std::vector<std::string>{"run", "c , d", "/bin/e"}));
  EXPECT_EQ(request.hosts[1].slots, 3);
}

TEST_F(MapperInput, TheLocalHostHasManyNames) {
  const Request request = with_hostfile("localhost\nhead\n127.0.0.1\nHEAD.site\nhead.elsewhere\n");
  ASSERT_EQ(request.hosts.size(), 2);
  EXPECT_TRUE(request.hosts[0].is_local && !request.hosts[1].is_local);
  EXPECT_EQ(request.hosts[0].slots, 4);
}

TEST_F(MapperInput, BadHostfileLinesAreNamed) {
  const std::pair<const char*, const char*> cases[] = {{"a 4", "slots=4"},
                                                       {"a slots=four", "\"four\""},
                                                       {"a slots=-1", "\"-1\""},
                                                       {"a:99999999999", "16777216"},
                                                       {"a slot=2", "unknown keyword"},
                                                       {"a:2 slots=2", "twice"},
                                                       {"a slots=3 max_slots=2", "more than"},
                                                       {"-oProxyCommand", "not a host name"},
                                                       {"a;b", "not a host name"},
                                                       {"$(x)@a", "not a user name"},
                                                       {"a port=0", "65535"},
                                                       {"a prefix=here", "absolute"},
                                                       {"a daemon='b c", "quote open"},
                                                       {"a prefix=/b daemon=c", "twice"},
                                                       {"a,b", "not a host name"},
                                                       {"a:2:3", "slots"}};
  for (const auto& item : cases) {
    EXPECT_TRUE(
        fails_with([&] { with_hostfile(std::string("ok\n") + item.first); }, {"hostfile hosts:2: ", item.second}))
        << item.first;
  }
  EXPECT_TRUE(fails_with([] { with_hostfile("# nothing\n"); }, {"names no host"}));
}

TEST_F(MapperInput, HostOptionSelectsFromAHostfileOrAnAllocation) {
  write("hosts", "a slots=4\nb slots=1 max_slots=2\nc\n");
  EXPECT_EQ(placed({.apps = {{.hosts = {"b:3,+n0"}, .hostfiles = {"hosts"}}}}), "b:0-1 b:2-3 a:0-1");
  EXPECT_TRUE(
      fails_with([&] { placed({.apps = {{.hosts = {"d"}, .hostfiles = {"hosts"}}}}); }, {"names d", "a, b, c"}));
  EXPECT_EQ(placed({.apps = on("b:9"), .granted = {{"a", 1}, {"b", 2}}}), "b:0-1 b:2-3");
  EXPECT_EQ(placed({.apps = {{}}, .granted = {{"a", 1}, {"b", 1}}}), "a:0-1 b:0-1");
}

TEST_F(MapperInput, OneProgramsHostOptionTakesNoSlotsFromAnother) {
  for (const char* text : {"a slots=4\nb slots=4\n", "a\nb\n"}) {
    write("hosts", text);
    const AppOptions first{.count = "1", .hosts = {"b:1"}, .hostfiles = {"hosts"}};
    EXPECT_EQ(placed({.apps = {first, {.count = "7", .hostfiles = {"hosts"}}}}),
              "b:0-1 a:0-1 a:2-3 a:4-5 a:6-7 b:2-3 b:4-5 b:6-7");
    const AppOptions many{.count = "5", .hosts = {"b:5"}, .hostfiles = {"hosts"}};
    EXPECT_EQ(placed({.apps = {many, {.count = "1"}}}), "b:- b:- b:- b:- b:- a:0-1");
  }
}

TEST_F(MapperInput, ADefaultHostfileMayNameNoHost) {
  write("stock", "# List the hosts here.\n");
  for (const char* file : {"stock", "none"}) {
    set_variable("OMPI_MCA_orte_default_hostfile", file);
    EXPECT_FALSE(make_request({.apps = {{}}}).has_host_list);
  }
}

TEST_F(MapperInput, RankfilesTakeEverySpelling) {
  for (const char* text :
       {"rank 0=b slot=1:0-1\nrank 1=a slot=1\n", "RANK 1 = A  Slot = 0 : 1\r\nrank\t0=+n1 slot=2 , 3 # c",
        "rank 0=b slot=1:*\nrank 1=a slot=S0:C1:T0-1", "rank 0=b slot=1:0;1:1\nrank 1=+n0 slots=1"}) {
    EXPECT_EQ(with_rankfile(text), "b:4-7 a:2-3") << text;
  }
}

TEST_F(MapperInput, BadRankfileLinesAreNamed) {
  const std::pair<const char*, const char*> cases[] = {{"rank 1=a", "expected"},
                                                       {"rank 0=b slot=0", "line 1"},
                                                       {"rank 1=c slot=0", "a, b"},
                                                       {"rank 1=+n2 slot=0", "2 hosts"},
                                                       {"rank 1=b slot=4", "no core 4"},
                                                       {"rank 1=b slot=2:0", "no package 2"},
                                                       {"rank 1=b slot=3-1", "rising"},
                                                       {"rank x=b slot=0", "\"x\""},
                                                       {"rank 1=a slot=0:*", "shares CPUs with rank 0"}};
  for (const auto& item : cases) {
    EXPECT_TRUE(fails_with([&] { with_rankfile(std::string("rank 0=a slot=0\n") + item.first); },
                           {"rankfile ranks:2: ", item.second}))
        << item.first;
  }
  EXPECT_TRUE(fails_with([&] { with_rankfile("rank 1=a slot=0"); }, {"no line for rank 0"}));
  EXPECT_TRUE(
      fails_with([&] { with_rankfile("rank 0=a slot=0\nrank 1=a slot=1\nrank 2=a slot=2"); }, {"3 ranks on a"}));
  EXPECT_EQ(with_rankfile("rank 0=a slot=0\nrank 1=a slot=0", "core:overload-allowed"), "a:0-1 a:0-1");
}

TEST_F(MapperInput, ARankfileAloneNamesTheHosts) {
  write("ranks", "rank 0=x slot=3\nrank 1=y slot=0\nrank 2=x slot=0\n");
  EXPECT_EQ(placed({.apps = {{.count = "1"}, {.count = "2"}}, .map_by = "rankfile:FILE=ranks"}), "x:6-7 y:0-1 x:0-1");
}

TEST_F(MapperInput, ProgramsCarryOnAlongASequence) {
  write("order", "b\na\nb\n");
  EXPECT_EQ(placed({.apps = {{.count = "1"}, {.count = "2"}}, .map_by = "seq:file=order", .bind_to = "core"}),
            "b:0-1 a:0-1 b:2-3");
  EXPECT_TRUE(
      fails_with([&] { placed({.apps = {{.count = "4"}}, .map_by = "seq:file=order"}); }, {"4 ranks", "for 3"}));
}

TEST_F(MapperInput, PoliciesTakeOldAndShortSpellings) {
  for (const char* map_by : {"package:PE=2:span", "SOCKET:pe=2,SPAN", "pack:span:pe = 2"}) {
    EXPECT_EQ(placed({.apps = on("a:4,b:4", "3"), .map_by = map_by}), "a:0-3 a:4-7 b:0-3") << map_by;
  }
  const MapPolicy old = parse_map_policy("dist:mlx5_0,mlx5_1,span");
  EXPECT_TRUE(old.span);
  EXPECT_EQ(old.devices, (std::vector<std::string>{"mlx5_0", "mlx5_1"}));
}

TEST_F(MapperInput, BadAndContradictoryOptionsAreRefused) {
  const std::pair<Options, const char*> cases[] = {
      {{.apps = on("a", "99999999999")}, "limit of 16777216"},
      {{.apps = {{.count = "1"}, {}}}, "program 2 of 2 has no -n"},
      {{.map_by = "s"}, "allowed: slot, node"},
      {{.map_by = "core:PE"}, "needs a value"},
      {{.map_by = "core:span=1"}, "takes no value"},
      {{.map_by = "ppr:0:node"}, "\"0\""},
      {{.map_by = "dist"}, "needs a device"},
      {{.map_by = "core:device=eth0"}, "only with --map-by dist"},
      {{.map_by = "core:ordered"}, "needs a list"},
      {{.map_by = "core", .bind_to = "package"}, "larger than the core"},
      {{.map_by = "slot:PE=2", .bind_to = "none"}, "PE=2"},
      {{.map_by = "slot", .rank_by = "fill"}, "has none"},
      {{.map_by = "seq", .ranks_per_host = "2"}, "give only one"},
      {{.map_by = "core:nooversubscribe", .oversubscribe = true}, "contradicts"},
      {{.map_by = "l2cache"}, "no l2cache"},
      {{.rank_by = "slot:span"}, "cannot follow"},
      {{.cpu_set = "0-4"}, "no core 4"},
      {{.no_local = true}, "leaves no host"}};
  for (const auto& item : cases) {
    Options options = item.first;
    if (options.apps.empty()) options.apps = {{.count = "1"}};
    EXPECT_TRUE(fails_with([&] { placed(options); }, {item.second}));
  }
}

TEST_F(MapperInput, ParametersStandInForOptions) {
  set_variable("PRTE_MCA_rmaps_default_mapping_policy", "node:oversubscribe");
  EXPECT_EQ(placed({.apps = on("a,b", "3")}), "a:- b:- a:-");
  EXPECT_EQ(placed({.apps = on("a,b", "3"), .map_by = "slot"}), "a:- a:- b:-");
  set_variable("OMPI_MCA_hwloc_base_binding_policy", "nowhere");
  EXPECT_TRUE(fails_with([&] { placed({.apps = on("a")}); }, {"OMPI_MCA_hwloc_base_binding_policy", "allowed: none"}));
}

TEST_F(MapperInput, OptionsBeatDefaultsThatCannotGoWithThem) {
  set_variable("OMPI_MCA_rmaps_base_ranking_policy", "fill");
  set_variable("OMPI_MCA_hwloc_base_binding_policy", "package");
  EXPECT_EQ(placed({.apps = on("a:2"), .map_by = "slot:PE=2"}), "a:0-3 a:4-7");
  EXPECT_EQ(placed({.apps = on("a:2"), .map_by = "core"}), "a:0-3 a:0-3");
  set_variable("OMPI_MCA_rmaps_base_mapping_policy", "package:PE=2");
  EXPECT_EQ(placed({.apps = on("a:2"), .bind_to = "none"}), "a:- a:-");
  EXPECT_TRUE(fails_with([&] { placed({.apps = on("a:2")}); }, {"PE=2"}));
  set_variable("OMPI_MCA_rmaps_base_mapping_policy", "core:nooversubscribe");
  EXPECT_EQ(placed({.apps = on("a", "2"), .bind_to = "package", .oversubscribe = true}), "a:0-3 a:0-3");
}

}  // namespace
}  // namespace halyard::rmaps
