#include "transport/btl/openib/port_contact.h"

#include <gtest/gtest.h>

#include <string>

namespace halyard::btl::openib {
namespace {

using Ports = std::vector<PortContact>;

PortContact infiniband(std::uint8_t subnet, std::uint8_t serial, std::uint32_t bandwidth = 200'000) {
  PortContact port{};
  port.fabric = Fabric::infiniband;
  port.gid = {0xfe, 0x80, 0, 0, 0, 0, 0, subnet, 0, 0, 0, 0, 0, 0, 0, serial};
  port.bandwidth = bandwidth;
  return port;
}

PortContact roce(std::uint8_t network, std::uint8_t host, std::uint32_t bandwidth = 200'000) {
  PortContact port = infiniband(0, 0, bandwidth);
  port.fabric = Fabric::roce_v2_ipv4;
  port.gid = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff, 10, network, 0, host};
  return port;
}

/// As in "0-1 (1-1)", with spares in brackets. Checks that the other side sees the same.
std::string pairs_of(const Ports& one, const Ports& other) {
  const auto text_of = [](const std::vector<PortPair>& pairs, bool leads) {
    std::string text;
    for (const PortPair& pair : pairs) {
      const std::string ends =
          std::to_string(leads ? pair.local : pair.remote) + "-" + std::to_string(leads ? pair.remote : pair.local);
      text += (text.empty() ? "" : " ") + (pair.is_spare ? "(" + ends + ")" : ends);
    }
    return text;
  };
  std::string text = text_of(pair_ports(one, other, true), true);
  EXPECT_EQ(text_of(pair_ports(other, one, false), false), text);
  return text;
}

TEST(PortPairs, OnOneSubnetTheFirstMeetsTheFirstWhateverTheSerialNumbers) {
  EXPECT_EQ(pairs_of({infiniband(0, 2), infiniband(0, 200)}, {infiniband(0, 201), infiniband(0, 3)}), "0-0 1-1");
}

TEST(PortPairs, FollowSubnetsAndAddresses) {
  EXPECT_EQ(pairs_of({infiniband(1, 1), infiniband(2, 2)}, {infiniband(2, 3), infiniband(1, 4)}), "0-1 1-0");
  EXPECT_EQ(pairs_of({roce(1, 5), roce(2, 5)}, {roce(2, 6), roce(1, 6)}), "0-1 1-0");
}

TEST(PortPairs, OnOneSubnetTheFastestMeet) {
  EXPECT_EQ(pairs_of({infiniband(0, 1, 25'000), infiniband(0, 2)}, {infiniband(0, 3), infiniband(0, 4, 25'000)}),
            "1-0 (0-1)");
}

TEST(PortPairs, DoNotCrossFabrics) { EXPECT_EQ(pairs_of({infiniband(1, 1)}, {infiniband(2, 2), roce(1, 1)}), ""); }

TEST(PortPairs, APortWithoutAPartnerIsASpareUnlessItIsNear) {
  Ports two = {infiniband(0, 1), infiniband(0, 2)};
  EXPECT_EQ(pairs_of(two, {infiniband(0, 3)}), "0-0 (1-0)");
  two[1].is_near = true;
  EXPECT_EQ(pairs_of(two, {infiniband(0, 3)}), "0-0 1-0");
}

TEST(PortPairs, AMuchSlowerNetworkIsASpare) {
  EXPECT_EQ(pairs_of({roce(1, 1, 25'000), infiniband(0, 1)}, {roce(1, 2, 25'000), infiniband(0, 2)}), "1-1 (0-0)");
}

}  // namespace
}  // namespace halyard::btl::openib
