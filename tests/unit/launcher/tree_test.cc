#include <gtest/gtest.h>
#include <sys/socket.h>

#include <numeric>
#include <random>

#include "launcher/daemon/exchange.h"
#include "launcher/tree/codec.h"
#include "launcher/tree/handshake.h"
#include "launcher/tree/link.h"

namespace halyard::launcher {
namespace {

using namespace std::chrono_literals;

TEST(Tree, LeadsFromAnyNodeToAnyOther) {
  const Tree tree{3};
  for (int from = 0; from < 50; ++from) {
    for (int to = Tree::job; to < 50; ++to) {
      int at = from;
      for (int hops = 0; hops < 8 && at != to; ++hops) {
        const int next = tree.next_step(at, to);
        ASSERT_TRUE(tree.parent_of(at) == next || tree.parent_of(next) == at);
        at = next;
      }
      EXPECT_EQ(at, to);
    }
  }
}

TEST(SipHash, GivesTheValuesThatItsAuthorsPublish) {
  Token key;
  std::iota(key.begin(), key.end(), 0);
  EXPECT_EQ(sip_hash(key, {}), 0x726fdb47dd0e0e31U);
  EXPECT_EQ(sip_hash(key, bytes_of(key).first(15)), 0xa129ca6149be45e5U);
}

TEST(Exchange, AsksOnceForAllBelow) {
  std::vector<int> told;
  Exchange exchange(0, [&](int node, const Message&) { told.push_back(node); });
  exchange.ask(9, 5);
  exchange.ask(10, 5);
  exchange.learn({5, true, "card"});
  exchange.ask(11, 5);
  exchange.forget();
  exchange.ask(9, 5);
  EXPECT_EQ(told, (std::vector{0, 9, 10, 11, 0}));
}

/// One end of a link, which sends numbered messages of many sizes and expects the same.
struct Party {
  static constexpr int count = 1000;

  explicit Party(EventLoop& loop)
      : link(loop, {.received = [this](const Envelope& it) { EXPECT_EQ(std::get<Output>(it.message).rank, heard++); },
                    .broken = [](int error) { ADD_FAILURE() << error; }}) {}

  void send_some(std::mt19937& random) {
    for (auto burst = random() % 20; burst > 0 && sent < count; --burst) {
      link.send(encode({0, 1, Output{sent++, Stream::out, std::string(random() % 20000, 'x')}}));
    }
  }

  Link link;
  int sent = 0;
  int heard = 0;
};

TEST(Link, LosesAndRepeatsNothingWhereverAConnectionBreaks) {
  EventLoop loop;
  Party one(loop);
  Party other(loop);
  std::mt19937 random(1);
  int connections = 0;
  Timer turn(loop, [&] {
    if (connections == 0 || random() % 4 == 0) {
      int ends[2];
      ASSERT_EQ(::socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends), 0);
      one.link.attach(Descriptor(ends[0]));
      other.link.attach(Descriptor(ends[1]));
      ++connections;
    }
    one.send_some(random);
    other.send_some(random);
    const bool is_over = one.heard == Party::count && other.heard == Party::count;
    is_over&& one.link.backlog() + other.link.backlog() == 0 ? loop.stop() : turn.start(0ms);
  });
  turn.start(0ms);
  loop.run();
  EXPECT_GT(connections, 10);
}

}  // namespace
}  // namespace halyard::launcher
