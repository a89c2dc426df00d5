#include "transport/btl/openib/port_contact.h"

#include <algorithm>
#include <bit>

namespace halyard::btl::openib {
namespace {

constexpr int subnet_prefix_bits = 64;

struct Candidate {
  std::size_t leader;
  std::size_t follower;
  int closeness;
  std::uint32_t bandwidth;
  bool is_spare = false;
};

int common_bits(const Gid& one, const Gid& other) {
  const auto [here, there] = std::mismatch(one.begin(), one.end(), other.begin());
  const int bits = 8 * static_cast<int>(here - one.begin());
  return here == one.end() ? bits : bits + std::countl_zero(static_cast<std::uint8_t>(*here ^ *there));
}

/// The likelier two ports are to share a network, the higher. Negative if they cannot reach each other.
int closeness(const PortContact& one, const PortContact& other) {
  if (one.fabric != other.fabric) return -1;
  const int bits = common_bits(one.gid, other.gid);
  if (one.fabric == Fabric::infiniband && bits < subnet_prefix_bits) return -1;
  // Past its prefix, any other GID is a serial number.
  return one.fabric == Fabric::roce_v2_ipv4 ? bits : std::min(bits, subnet_prefix_bits);
}

/// The closest first. Among equally fast ones the first port meets the first, since hosts tend to be cabled alike.
std::vector<Candidate> candidates_between(std::span<const PortContact> leader, std::span<const PortContact> follower) {
  std::vector<Candidate> candidates;
  for (std::size_t one = 0; one < leader.size(); ++one) {
    for (std::size_t other = 0; other < follower.size(); ++other) {
      const int score = closeness(leader[one], follower[other]);
      if (score < 0) continue;
      candidates.push_back(
          {one, other, score, std::min<std::uint32_t>(leader[one].bandwidth, follower[other].bandwidth)});
    }
  }
  std::ranges::stable_sort(candidates, std::greater{},
                           [](const Candidate& pair) { return std::pair(pair.closeness, pair.bandwidth); });
  return candidates;
}

std::vector<Candidate> choose(std::span<const PortContact> leader, std::span<const PortContact> follower) {
  const std::vector<Candidate> candidates = candidates_between(leader, follower);
  std::vector<Candidate> chosen;
  std::vector<bool> leader_taken(leader.size());
  std::vector<bool> follower_taken(follower.size());
  for (const int taken_ends : {0, 1}) {
    for (Candidate pair : candidates) {
      if (int{leader_taken[pair.leader]} + int{follower_taken[pair.follower]} != taken_ends) continue;
      const PortContact& newcomer = leader_taken[pair.leader] ? follower[pair.follower] : leader[pair.leader];
      pair.is_spare = taken_ends != 0 && !newcomer.is_near;
      leader_taken[pair.leader] = follower_taken[pair.follower] = true;
      chosen.push_back(pair);
    }
  }
  return chosen;
}

}  // namespace

std::vector<PortPair> pair_ports(std::span<const PortContact> local, std::span<const PortContact> remote, bool leads) {
  std::vector<Candidate> chosen = leads ? choose(local, remote) : choose(remote, local);
  std::ranges::stable_sort(chosen, std::greater{}, &Candidate::bandwidth);
  std::vector<PortPair> pairs;
  for (const Candidate& pair : chosen) {
    // Such as a management port beside the real fabric: it would add little, and delay the short messages.
    const bool is_slow = 2 * pair.bandwidth < chosen.front().bandwidth;
    pairs.push_back(
        {leads ? pair.leader : pair.follower, leads ? pair.follower : pair.leader, pair.is_spare || is_slow});
  }
  return pairs;
}

}  // namespace halyard::btl::openib
