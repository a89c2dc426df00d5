// What btl.h and rail.h promise, tried on each BTL in HALYARD_TEST_BTLS with two instances in this process.

#include <gtest/gtest.h>

#include <algorithm>
#include <map>

#include "runtime/cpu.h"
#include "runtime/words.h"
#include "transport/btl/components.h"
#include "transport/btl/rail.h"

namespace halyard::btl {
namespace {

using Data = std::vector<std::byte>;
using Board = std::map<std::pair<std::uint32_t, std::string>, Data>;

Data pattern(std::size_t seed, std::size_t size) {
  Data bytes(size);
  for (std::size_t i = 0; i < size; ++i) bytes[i] = std::byte(((seed << 32U) + i + 1) * 0x9e3779b97f4a7c15U >> 56U);
  return bytes;
}

class BoardModex final : public Modex {
 public:
  BoardModex(Board& board, std::uint32_t rank) : board_(board), job_{{1, rank}, 2, 2, 0, {0, 1}, "here"} {}

  const JobInfo& job() const override { return job_; }
  void put(std::string_view key, Bytes value) override {
    board_[{job_.self.rank, std::string(key)}].assign(value.begin(), value.end());
  }
  void exchange() override {}
  std::optional<Data> get(ProcessName process, std::string_view key) override {
    const auto found = board_.find({process.rank, std::string(key)});
    return found != board_.end() ? std::optional(found->second) : std::nullopt;
  }
  void finish() override {}
  void abort(int /*status*/, std::string_view /*message*/) override { std::abort(); }

 private:
  Board& board_;
  JobInfo job_;
};

struct Fragment {
  PeerId from;
  Data header;
  Data payload;
  bool operator==(const Fragment&) const = default;
};

struct Side final : Sink {
  Side(Board& board, std::uint32_t rank) : modex(board, rank) {}

  bool on_fragment(PeerId from, Bytes header, Bytes payload) override {
    arrived.push_back({from, {header.begin(), header.end()}, {payload.begin(), payload.end()}});
    if (on_arrival) on_arrival();
    return true;
  }
  void on_rail_lost(PeerId /*peer*/) override { ++losses; }
  PeerId id() const { return modex.job().self.rank; }

  BoardModex modex;
  std::unique_ptr<Btl> btl;
  std::unique_ptr<Endpoint> own_endpoint;
  Endpoint* endpoint = nullptr;
  Rail* rail = nullptr;
  std::vector<Fragment> arrived;
  std::function<void()> on_arrival;
  int losses = 0;
};

struct Outcome final : Transfer {
  void on_done(bool has_succeeded, Order token) override {
    ++calls;
    succeeded = has_succeeded;
    order = token;
  }
  int calls = 0;
  bool succeeded = false;
  Order order = Order::none;
};

Component component_named(std::string_view name) {
  const std::vector<Component> all =
      selected_components({.self = {}, .size = 3, .local_ranks = {0, 1}, .host_name = {}});
  return all.at(std::ranges::find(all, name, &Component::name) - all.begin());
}

class Conformance : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    for (Side* const side : sides()) ASSERT_TRUE(side->btl = component_.open(side->modex)) << "no device";
    for (Side* const side : sides()) side->btl->join();
    for (Side* const side : sides()) {
      const PeerId peer = side == &a ? b.id() : a.id();
      if (component_.reach == Component::Reach::network) {
        side->endpoint = side->rail = side->btl->rails_to(peer).at(0);
      } else {
        side->own_endpoint = side->btl->connect(peer);
        side->endpoint = side->own_endpoint.get();
      }
    }
  }

  std::vector<Side*> sides() { return &a == &b ? std::vector{&a} : std::vector{&a, &b}; }
  std::size_t longest_header() const { return a.rail != nullptr ? max_rail_header_size : max_header_size; }

  void poll_until(FunctionRef<bool()> done) {
    const std::int64_t deadline = now_ns() + 60'000'000'000;
    while (!done()) {
      if (now_ns() > deadline) throw std::runtime_error("it never happened");
      for (Side* const side : sides()) side->btl->poll(*side);
    }
  }

  void connect() {
    if (a.rail == nullptr) return;
    a.rail->open();
    poll_until([&] { return a.rail->state() == Rail::State::up && b.rail->state() == Rail::State::up; });
  }

  static bool try_send(Side& from, const Fragment& fragment, Order order = Order::none) {
    const auto buffer = layout::Buffer::of(fragment.payload.data(), fragment.payload.size());
    return from.endpoint->try_send(fragment.header, {&buffer, 0, buffer.size}, order);
  }
  void send(Side& from, const Fragment& fragment, Order order = Order::none) {
    poll_until([&] { return try_send(from, fragment, order); });
  }

  Component component_ = component_named(GetParam());
  Board board_;
  Side first_{board_, 0};
  Side second_{board_, 1};
  Side& a = first_;
  Side& b = component_.reach == Component::Reach::self ? first_ : second_;
};

TEST_P(Conformance, FragmentsOfEverySizeArriveWholeAndInOrder) {
  connect();
  const std::size_t largest = a.endpoint->limits().fragment;
  std::vector<Fragment> sent;
  for (const std::size_t header : {std::size_t{4}, std::size_t{16}, std::size_t{41}, longest_header()}) {
    for (std::size_t payload = 0; payload < 3 * largest; payload = payload * 3 + 1) {
      send(a, sent.emplace_back(
                  Fragment{a.id(), pattern(sent.size(), header), pattern(payload, std::min(payload, largest))}));
    }
  }
  poll_until([&] { return b.arrived.size() == sent.size(); });
  EXPECT_TRUE(b.arrived == sent);
}

TEST_P(Conformance, ItRefusesWhatItHasNoRoomForAndPollingMakesRoom) {
  connect();
  Fragment fragment{a.id(), pattern(0, 16), pattern(1, std::min(a.endpoint->limits().fragment, 8 * KiB))};
  std::size_t taken = 0;
  for (; try_send(a, fragment); ++taken) ASSERT_LT(taken * fragment.payload.size(), 64 * MiB) << "it keeps a backlog";
  send(a, fragment);
  poll_until([&] { return b.arrived.size() == taken + 1 && (a.rail == nullptr || a.rail->is_flushed()); });
  EXPECT_EQ(std::ranges::count(b.arrived, fragment), taken + 1);
}

TEST_P(Conformance, ASinkMaySend) {
  connect();
  const Fragment reply{b.id(), pattern(2, 24), pattern(3, 100)};
  bool has_replied = false;
  b.on_arrival = [&] { has_replied = has_replied || try_send(b, reply); };
  send(a, {a.id(), pattern(0, 16), {}});
  poll_until([&] { return std::ranges::count(a.arrived, reply) == 1; });
}

TEST_P(Conformance, AFragmentWithAPutsTokenArrivesBehindItsBytes) {
  connect();
  for (const std::size_t size : {1UL, 4097UL, 1'500'001UL}) {
    const Data source = pattern(size, size);
    Data target(size + 20);
    const Region region = b.endpoint->remote_memory()->expose_for_put(target);
    ASSERT_NE(region.address, 0);
    Outcome put;
    a.endpoint->remote_memory()->put(source, region, 10, Order::none, put);
    poll_until([&] { return put.calls != 0; });
    ASSERT_TRUE(put.succeeded);

    Data expected(target.size());
    std::ranges::copy(source, expected.begin() + 10);
    b.arrived.clear();
    b.on_arrival = [&] { EXPECT_TRUE(target == expected); };
    send(a, {a.id(), pattern(0, 32), {}}, put.order);
    poll_until([&] { return !b.arrived.empty(); });
    b.endpoint->remote_memory()->withdraw(region);
    EXPECT_EQ(put.calls, 1);
  }
}

TEST_P(Conformance, AGetReadsWhatItCanReachAndFailsOtherwise) {
  connect();
  const Data source = pattern(1, 300'000);
  RemoteMemory& exposing = *b.endpoint->remote_memory();
  Region region = exposing.expose(source);
  if (region.address == 0) region = exposing.expose_for_put({const_cast<std::byte*>(source.data()), source.size()});
  const bool can_reach = a.endpoint->remote_memory()->can_reach(region);
  Data target(200'000);
  Outcome get;
  a.endpoint->remote_memory()->get(target, region, 77, Order::none, get);
  poll_until([&] { return get.calls != 0; });
  exposing.withdraw(region);
  EXPECT_EQ(get.succeeded, can_reach);
  EXPECT_EQ(std::equal(target.begin(), target.end(), source.begin() + 77), can_reach);
}

TEST_P(Conformance, AnArrivalEndsASleep) {
  connect();
  struct Source final : Sleeper::Source {
    void arm(Sleeper& sleeper) override { side->btl->arm(sleeper); }
    void disarm() override { side->btl->disarm(); }
    /// It sends once the BTL is armed, and never polls that, so only a wake-up can end the sleep in time.
    bool poll() override {
      if (++polls == 1) {
        EXPECT_TRUE(try_send(*sender, {sender->id(), pattern(0, 16), {}}));
      }
      return polls == 10;
    }
    Side* side;
    Side* sender;
    int polls = 0;
  } source;
  source.side = &b;
  source.sender = &a;
  Sleeper sleeper(source);
  const Sleeper::Polling polling(sleeper);
  sleeper.sleep([] { return false; });
  EXPECT_LT(source.polls, 10);
  poll_until([&] { return b.arrived.size() == 1; });
}

using RailConformance = Conformance;

TEST_P(RailConformance, BothSidesListTheSameRails) {
  const std::vector<Rail*> ours = a.btl->rails_to(b.id());
  const std::vector<Rail*> theirs = b.btl->rails_to(a.id());
  ASSERT_EQ(ours.size(), theirs.size());
  EXPECT_LE(ours.size(), max_rails);
  for (std::size_t index = 0; index < ours.size(); ++index) {
    EXPECT_EQ(ours[index]->description().local_device, theirs[index]->description().remote_device);
    EXPECT_EQ(ours[index]->description().is_spare, theirs[index]->description().is_spare);
    EXPECT_EQ(ours[index]->state(), Rail::State::idle);
  }
  EXPECT_FALSE(try_send(a, {a.id(), pattern(0, 16), {}}));
}

TEST_P(RailConformance, EitherSideOrBothMayOpen) {
  b.rail->open();
  a.rail->open();
  send(b, {b.id(), pattern(1, 16), {}});
  send(a, {a.id(), pattern(2, 16), {}});
  poll_until([&] { return a.arrived.size() == 1 && b.arrived.size() == 1; });
  EXPECT_EQ(a.losses + b.losses, 0);
}

TEST_P(RailConformance, NothingComesThroughAClosedRailAndThePeerFindsOut) {
  connect();
  Data target(100'000);
  const Data source = pattern(1, target.size());
  const Region region = b.endpoint->remote_memory()->expose_for_put(target);
  b.on_arrival = [&] { b.rail->close(); };
  for (int each = 0; each < 3; ++each) ASSERT_TRUE(try_send(a, {a.id(), pattern(0, 16), {}}));
  poll_until([&] { return b.rail->state() == Rail::State::lost; });

  Outcome put;
  a.endpoint->remote_memory()->put(source, region, 0, Order::none, put);
  poll_until([&] { return put.calls != 0 && a.losses != 0; });
  b.endpoint->remote_memory()->withdraw(region);
  EXPECT_EQ(a.rail->state(), Rail::State::lost);
  EXPECT_NE(a.rail->trouble(), "");
  EXPECT_EQ(b.arrived.size(), 1);
  EXPECT_EQ(b.losses, 0);
  EXPECT_TRUE(target == Data(target.size()));
}

std::vector<std::string> names(bool networks_only) {
  const char* const chosen = std::getenv("HALYARD_TEST_BTLS");
  std::vector<std::string> names;
  for (const std::string_view name : split(chosen != nullptr ? chosen : "self,sm,tcp", ",")) {
    if (!networks_only || (name != "self" && name != "sm")) names.emplace_back(name);
  }
  return names;
}

const auto by_name = [](const auto& info) { return info.param; };
INSTANTIATE_TEST_SUITE_P(Btl, Conformance, testing::ValuesIn(names(false)), by_name);
INSTANTIATE_TEST_SUITE_P(Btl, RailConformance, testing::ValuesIn(names(true)), by_name);

}  // namespace
}  // namespace halyard::btl
