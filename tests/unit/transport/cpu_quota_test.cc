#include "runtime/wait/cpu_quota.h"

#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>

namespace halyard {
namespace {

std::optional<double> quota_with(std::initializer_list<std::pair<const char*, const char*>> files) {
  const std::filesystem::path root = testing::TempDir() + "cgroup-" + std::to_string(getpid());
  for (const auto& [name, text] : files) {
    std::filesystem::create_directories((root / name).parent_path());
    std::ofstream(root / name) << text;
  }
  const auto quota = cpu_quota(root / "membership", root);
  std::filesystem::remove_all(root);
  return quota;
}

TEST(CpuQuota, IsTheLeastOfAllAncestors) {
  EXPECT_EQ(quota_with({{"membership", "0::/a/b\n"},
                        {"a/b/cpu.max", "max 100000\n"},
                        {"a/cpu.max", "150000 100000\n"},
                        {"cpu.max", "400000 100000\n"}}),
            1.5);
  EXPECT_EQ(quota_with({{"membership", "0::/\n"}, {"cpu.max", "max 100000\n"}}), std::nullopt);
}

TEST(CpuQuota, ReadsVersionOneInsideAContainer) {
  EXPECT_EQ(quota_with({{"membership", "3:cpuset:/x\n2:cpu,cpuacct:/docker/1\n"},
                        {"cpu/cpu.cfs_quota_us", "50000\n"},
                        {"cpu/cpu.cfs_period_us", "100000\n"}}),
            0.5);
  EXPECT_EQ(quota_with(
                {{"membership", "1:cpu:/\n"}, {"cpu/cpu.cfs_quota_us", "-1\n"}, {"cpu/cpu.cfs_period_us", "100000\n"}}),
            std::nullopt);
}

}  // namespace
}  // namespace halyard
