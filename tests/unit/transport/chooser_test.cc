#include "transport/btl/chooser.h"

#include <gtest/gtest.h>

#include <random>

namespace halyard::btl {
namespace {

/// What the chooser's picks cost on average, as a multiple of the best method's cost. One use in twenty is disturbed.
double regret(Chooser& chooser, const std::array<float, 3>& costs, int uses) {
  std::mt19937 random(uses);
  double total = 0;
  for (int use = 0; use < uses; ++use) {
    const int method = chooser.choice();
    total += costs[method];
    chooser.record(method,
                   costs[method] * (random() % 20 == 0 ? 10.0F : 1 + static_cast<float>(random() % 100) / 2000));
  }
  return total / uses / *std::min_element(costs.begin(), costs.end());
}

TEST(Chooser, StaysCloseToTheBestMethod) {
  for (const auto& costs : {std::array{1.0F, 3.0F, 8.0F}, {4.0F, 1.0F, 1.5F}, {1.3F, 5.0F, 1.0F}}) {
    Chooser chooser(3, 1.05F);
    EXPECT_LT(regret(chooser, costs, 20'000), 1.05);
  }
}

TEST(Chooser, FollowsAShiftInCostSoon) {
  Chooser chooser(3, 1.05F);
  regret(chooser, {1, 2, 3}, 20'000);
  regret(chooser, {4, 2, 1}, 40);
  EXPECT_EQ(chooser.choice(), 2);
}

TEST(Chooser, NoticesInTheEndThatARivalHasImproved) {
  Chooser chooser(3, 1.05F);
  regret(chooser, {2, 3, 3}, 20'000);
  regret(chooser, {2, 1, 3}, 3000);
  EXPECT_LT(regret(chooser, {2, 1, 3}, 3000), 1.05);
}

}  // namespace
}  // namespace halyard::btl
