#pragma once

#include <map>
#include <vector>

#include "rmaps/machine.h"
#include "rmaps/placement.h"
#include "rmaps/rules.h"
#include "runtime/error.h"

// The mapper's three steps: deal the ranks to hosts, seat them on each host's CPUs, and number them.
namespace halyard::rmaps {

/// A place for one rank on a host, before it has a number.
struct Seat {
  int app = 0;
  int binding = 0;
  int device = 0;
  /// Which object of the ranking's level it is in.
  int object = 0;
};

/// What the steps share.
class Job {
 public:
  Job(const Request& request, TopologyOf topology_of);

  /// Asks for the host's topology on first use.
  Machine& machine(int host);

  /// Runs `step`, and names the host in any error.
  auto on_host(int host, const auto& step) const {
    try {
      return step();
    } catch (const Error& error) {
      throw Error("cannot place ranks on {}: {}", request.hosts[host].name, error.what());
    }
  }

  const Request& request;
  Rules rules;
  Placement placement;
  /// By host, in the order in which they were dealt, so that each program's are together.
  std::vector<std::vector<Seat>> seats;
  /// By host: the CPUs that its seats need for each to have one per OpenMP thread.
  std::vector<long long> team_cpus;
  /// By program, for seq and rankfiles: each rank's host.
  std::vector<std::vector<int>> sequences;

 private:
  TopologyOf topology_of_;
  std::map<const Topology*, Machine> machines_;
  std::vector<Machine*> machine_of_host_;
};

/// Gives each host its seats, with only their programs filled in.
void deal_to_hosts(Job& job);

/// How many ranks the mapping can put on the machine with no CPU shared.
int ranks_that_fit(const Machine& machine, const Rules& rules);
/// How many ranks of `width` CPUs fit with each inside one of the objects.
int ranks_within(std::span<const CpuRange> objects, int width);

/// Fills in the rest of one host's seats.
void seat_on_host(Job& job, int host);
/// The same for all hosts, from a rankfile.
void seat_as_pinned(Job& job);

/// Fills `placement.ranks`.
void number_ranks(Job& job);

}  // namespace halyard::rmaps
