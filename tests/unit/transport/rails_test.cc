// The whole PML over simulated rails.

#include <gtest/gtest.h>

#include "runtime/modex/singleton.h"
#include "runtime/param/settings.h"
#include "tests/unit/transport/simulated_network.h"
#include "transport/btl/tcp/tcp.h"
#include "transport/pml/engine.h"

namespace halyard::pml {
namespace {

using btl::Weather;

struct Transfer {
  std::vector<std::byte> expected;
  std::vector<std::byte> sent;
  std::vector<std::byte> received;
  Send send;
  Receive receive;
  bool is_checked = false;
};

/// Sends messages of these sizes under one tag, and counts the receives that are wrong at the moment they complete.
int wrong_receives(const Weather& chosen, const std::vector<std::size_t>& sizes) {
  static Weather weather;
  weather = chosen;
  const auto open = [](Modex& /*modex*/) -> std::unique_ptr<btl::Btl> {
    return std::make_unique<btl::SimulatedNetwork>(weather);
  };
  const std::unique_ptr<Modex> modex = make_singleton();
  start(*modex, {{"sim", btl::Component::Reach::network, btl::tcp::limit_params, open}});

  int wrong = 0;
  Context context;
  std::deque<Transfer> transfers(sizes.size());
  for (std::size_t index = 0; index < sizes.size(); ++index) {
    Transfer& it = transfers[index];
    it.expected.assign(sizes[index], std::byte(index + 1));
    for (std::size_t at = 0; at < sizes[index]; at += 997) it.expected[at] = std::byte(at / 997 % 200 + 1);
    it.sent = it.expected;
    it.received.resize(sizes[index]);
    start_receive(it.receive, context.matcher(Lane::application), {0, 0},
                  layout::Buffer::of(it.received.data(), sizes[index]));
    start_send(it.send, {0, context.id(), 0, 0}, layout::Buffer::of(it.sent.data(), sizes[index]));
  }
  wait_until([&] {
    for (Transfer& it : transfers) {
      if (it.send.done) it.sent = {};
      if (it.receive.done && !std::exchange(it.is_checked, true)) wrong += it.received != it.expected ? 1 : 0;
    }
    return std::ranges::all_of(transfers, [](const Transfer& it) { return it.is_checked && it.send.done; });
  });
  stop();
  return wrong;
}

const std::vector<std::size_t> mixed = {8, 300'000, 0, 4000, 9000, 40, 1'300'000, 3500, 70'000, 1};

TEST(Order, TheFinWaitsForADelayedBulkChannel) {
  for (const int rails : {1, 2}) EXPECT_EQ(wrong_receives({.rails = rails, .bulk_delay = 500}, mixed), 0);
}

TEST(Order, WithoutTheTokenTheFinWouldOvertake) {
  for (const int rails : {1, 2})
    EXPECT_GT(wrong_receives({.rails = rails, .bulk_delay = 500, .ignores_order = true}, mixed), 0);
}

TEST(Failover, EitherRailMayDieAtAnyMoment) {
  for (int moment = 0; moment < 45; ++moment) {
    for (const int rail : {0, 1}) {
      const Weather weather{.rails = 2, .bulk_delay = moment % 3 * 5, .dies_after = moment, .dying_rail = rail};
      EXPECT_EQ(wrong_receives(weather, mixed), 0) << "rail " << rail << " after " << moment;
    }
  }
}

TEST(Failover, TheLastRailsDeathEndsTheJob) {
  EXPECT_EXIT(wrong_receives({.dies_after = 5}, mixed), testing::ExitedWithCode(1),
              "has lost its connection to rank 0\n  sim sim to sim: it was told to die");
}

class Checksums : public testing::Test {
  void SetUp() override {
    reset_settings();
    set_from_command_line("pml_checksum", "1");
  }
  void TearDown() override { reset_settings(); }
};

TEST_F(Checksums, DamageIsMendedWhileARailDies) {
  for (unsigned seed = 1; seed <= 6; ++seed) {
    const Weather weather{.rails = 2,
                          .damage = 0.02,
                          .dies_after = static_cast<int>(seed * 40),
                          .dying_rail = static_cast<int>(seed % 2),
                          .seed = seed};
    EXPECT_EQ(wrong_receives(weather, mixed), 0) << "seed " << seed;
  }
}

}  // namespace
}  // namespace halyard::pml
