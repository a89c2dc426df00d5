#pragma once

#include <string>
#include <vector>

namespace halyard::rmaps {

inline constexpr int max_ranks = 1 << 24;
inline constexpr int max_hosts = 1'000'000;

struct Host {
  /// In `slots`: as many as the host has CPUs.
  static constexpr int one_per_cpu = -1;

  std::string name;
  /// How many ranks it takes before it is oversubscribed.
  int slots = one_per_cpu;
  /// How many ranks it takes at the very most.
  int max_slots = max_ranks;
  /// For the remote shell; empty and 0 if not given.
  std::string user = {};
  int port = 0;
  /// Whether the launcher runs on it.
  bool is_local = false;
  /// With `one_per_cpu`: the slots that it has even if its CPUs are fewer.
  int min_slots = 0;
  /// The command that runs halyardd there; empty if not given.
  std::vector<std::string> daemon = {};
};

}  // namespace halyard::rmaps
