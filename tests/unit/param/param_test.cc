#include "runtime/param/param.h"

#include "tests/unit/param/support.h"

namespace halyard {
namespace {

enum class Method { automatic, ring = 4 };

const Param<std::size_t> limit{{.name = "btl_sm_test_limit",
                                .help = "",
                                .default_value = 4 * KiB,
                                .range = {64, 4 * GiB},
                                .scope = Scope::local,
                                .synonyms = {"test_old_limit"}}};
const Param<int> count{{.name = "test_count", .help = "", .default_value = 3, .range = {-1, 8}}};
const Param<bool> flag{{.name = "test_flag", .help = ""}};
const Param<std::string> text{{.name = "test_text", .help = "", .default_value = "none"}};
const Param<Selection> parts{{.name = "test", .help = ""}};
const Param<Method> method{
    {.name = "test_method", .help = "", .choices = {{"auto", Method::automatic}, {"ring", Method::ring}}}};

class Parameters : public InScratchFolder {
 protected:
  template <class T>
  static T parsed(const Param<T>& parameter, std::string_view value) {
    reset_settings();
    set_from_command_line(parameter.name(), value);
    return parameter.get();
  }

  /// Takes on the environment that mpirun would give a rank.
  void become_rank() {
    for (const auto& [name, value] : settings_for_ranks()) set_variable(name, value);
  }
};

TEST_F(Parameters, SizesTakeSuffixes) {
  EXPECT_EQ(limit.get(), 4096);
  EXPECT_EQ(parsed(limit, "100"), 100);
  EXPECT_EQ(parsed(limit, "0x100"), 256);
  EXPECT_EQ(parsed(limit, "8k"), 8192);
  EXPECT_EQ(parsed(limit, " 2 MB"), 2 * MiB);
  EXPECT_EQ(parsed(limit, "4GiB"), 4 * GiB);
  for (const char* bad : {"", "63", "5g", "-1", "1.5k", "8x", "k", "99999999999999999999", "18014398509481985k"}) {
    EXPECT_TRUE(fails_with([&] { parsed(limit, bad); }, {"btl_sm_test_limit", "command line", "from 64 to 4g"})) << bad;
  }
}

TEST_F(Parameters, OtherTypesTakeOpenMpisSpellings) {
  EXPECT_EQ(parsed(count, "-1"), -1);
  EXPECT_TRUE(parsed(flag, "Yes") && parsed(flag, "1") && parsed(flag, "enabled"));
  EXPECT_FALSE(parsed(flag, "FALSE") || parsed(flag, "0"));
  EXPECT_EQ(parsed(method, "Ring"), Method::ring);
  EXPECT_EQ(parsed(method, "4"), Method::ring);
  EXPECT_EQ(parsed(text, "\"A b\""), "\"A b\"");
  EXPECT_TRUE(fails_with([] { parsed(count, "9"); }, {"from -1 to 8"}));
  EXPECT_TRUE(fails_with([] { parsed(flag, "maybe"); }, {"true (1) or false (0)"}));
  EXPECT_TRUE(fails_with([] { parsed(method, "1"); }, {"auto (0), ring (4)"}));
}

TEST_F(Parameters, SelectionsIncludeOrExclude) {
  EXPECT_TRUE(parts.get().allows("tcp"));
  const Selection only = parsed(parts, "self, Vader");
  EXPECT_TRUE(only.allows("sm") && only.allows("self") && !only.allows("tcp"));
  const Selection all_but = parsed(parts, "^uct,vader");
  EXPECT_TRUE(!all_but.allows("sm") && all_but.allows("tcp"));
  EXPECT_TRUE(fails_with([] { parsed(parts, "self,^sm"); }, {"\"^sm\"", "^a,b"}));
}

TEST_F(Parameters, EachSourceBeatsThoseBeforeIt) {
  const auto expect = [](std::size_t value, Source source) {
    EXPECT_EQ(limit.get(), value);
    EXPECT_EQ(limit.origin().source, source);
  };
  write("openmpi-mca-params.conf", "btl_sm_test_limit = 101\n");
  expect(101, Source::system_file);
  write(".openmpi/mca-params.conf", "test_old_limit = 1\ntest_old_limit = 102\n");
  reset_settings();
  expect(102, Source::user_file);
  write("tune", "--mca btl_sm_test_limit 103\n");
  EXPECT_TRUE(read_tune_files("tune").empty());
  expect(103, Source::tune_file);
  set_variable("OMPI_MCA_btl_vader_test_limit", "104");
  EXPECT_TRUE(read_tune_files("tune").empty());
  expect(104, Source::environment);
  set_from_command_line("test_old_limit", "105");
  expect(105, Source::command_line);
  become_rank();
  expect(105, Source::command_line);
  write("openmpi-mca-params-override.conf", "btl_sm_test_limit = 106\n");
  reset_settings();
  expect(106, Source::override_file);
}

TEST_F(Parameters, AListOfFilesReplacesTheUsualOnes) {
  write(".openmpi/mca-params.conf", "test_flag = 1\n");
  write("a", "test_count = 1\n");
  write("b", "test_count = 2\ntest_text = b\n");
  set_variable("OMPI_MCA_mca_base_param_files", "a,absent,b");
  EXPECT_EQ(count.get(), 1);
  EXPECT_EQ(text.get(), "b");
  EXPECT_FALSE(flag.get());
}

TEST_F(Parameters, TuneFilesHoldOptionsAndAssignments) {
  write("tune", "-x A=1 -X B = '2 3' --MCA test_text 'a b' -x C\r\nTEST_COUNT\t=\t7 # seven");
  EXPECT_EQ(read_tune_files("tune"), (std::vector<std::string>{"A=1", "B=2 3", "C"}));
  EXPECT_EQ(text.get(), "a b");
  EXPECT_EQ(count.get(), 7);
}

TEST_F(Parameters, BadFilesAreReportedWithTheLine) {
  for (const char* line :
       {"test_count 3", "= 3", "test count = 3", "--mca test_count", "-x A=1", "test_count = many"}) {
    write(".openmpi/mca-params.conf", std::string("# first\n") + line);
    reset_settings();
    EXPECT_TRUE(fails_with(load_parameters, {"mca-params.conf:2"})) << line;
  }
}

TEST_F(Parameters, ARankReportsTheTrueOriginUntilAScriptChangesTheValue) {
  write("tune", "\ntest_count = 99\n");
  EXPECT_TRUE(read_tune_files("tune").empty());
  become_rank();
  EXPECT_TRUE(fails_with(load_parameters, {"\"99\"", "file (tune:2)"}));
  set_variable("OMPI_MCA_test_count", "9");
  EXPECT_TRUE(fails_with(load_parameters, {"\"9\"", "environment (OMPI_MCA_test_count)"}));
}

TEST_F(Parameters, TheCommandLineMayNotContradictItself) {
  set_from_command_line("btl_sm_test_limit", "100");
  set_from_command_line("btl_vader_test_limit", "100");
  EXPECT_TRUE(fails_with([] { set_from_command_line("test_old_limit", "200"); }, {"twice", "100", "200"}));
}

TEST_F(Parameters, UnknownNamesAreWarnedOf) {
  set_variable("OMPI_MCA_from_a_site_module", "1");
  set_from_command_line("mtl", "^ofi");
  set_from_command_line("test_cuont", "1");
  set_from_command_line("pml_ucx_tls", "any");
  const std::vector<std::string> warnings = check_settings();
  ASSERT_EQ(warnings.size(), 2);
  EXPECT_EQ(warnings[0], "unknown parameter test_cuont has no effect; the nearest known one is test_count");
  EXPECT_NE(warnings[1].find("Halyard does not have"), std::string::npos);
}

TEST_F(Parameters, OpenMpisOwnNamesAreNotTakenForSlips) {
  for (const char* name : {"plm", "plm_rsh_agent", "opal_cuda_support", "orte_tmpdir_base", "prte_keep_fqdn_hostnames",
                           "mpi_warn_on_fork", "btl_base_warn_component_unused", "coll_hcoll_enable"}) {
    reset_settings();
    set_from_command_line(name, "1");
    EXPECT_NE(check_settings().at(0).find("Halyard does not have"), std::string::npos) << name;
    reset_settings();
    set_from_command_line(name, "0");
    EXPECT_TRUE(check_settings().empty()) << name;
  }
}

TEST_F(Parameters, AnEmptyVariableSetsNoNumber) {
  write("tune", "test_count = 7\n");
  set_variable("OMPI_MCA_test_count", "");
  set_variable("OMPI_MCA_test_text", "");
  EXPECT_EQ(count.get(), 3);
  EXPECT_EQ(text.get(), "");
  EXPECT_TRUE(read_tune_files("tune").empty());
  become_rank();
  EXPECT_EQ(count.get(), 7);
}

TEST_F(Parameters, WatchersSeeWritesWhileTheyLive) {
  std::vector<std::size_t> seen;
  Watch watch;
  watch = limit.on_change([&] { seen.push_back(limit.get()); });
  limit.write("1k");
  EXPECT_TRUE(fails_with([] { limit.write("1"); }, {"bad value"}));
  watch = {};
  limit.write("2k");
  EXPECT_EQ(seen, std::vector<std::size_t>{1024});
  EXPECT_EQ(limit.get(), 2048);
  EXPECT_TRUE(fails_with([] { count.write("1"); }, {"cannot change"}));
}

TEST_F(Parameters, AWriteThatAWatcherRefusesIsUndoneForAll) {
  std::size_t in_force = 0;
  const Watch follower = limit.on_change([&] { in_force = limit.get(); });
  const Watch refuser = limit.on_change([] {
    if (limit.get() == 100) throw Error("not that one");
  });
  EXPECT_TRUE(fails_with([] { limit.write("100"); }, {"not that one"}));
  EXPECT_EQ(in_force, 4096);
  EXPECT_FALSE(limit.is_set());
}

}  // namespace
}  // namespace halyard
