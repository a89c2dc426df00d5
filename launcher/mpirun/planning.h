#pragma once

#include "launcher/job/planner.h"
#include "launcher/mpirun/invocation.h"
#include "rmaps/placement.h"

namespace halyard::launcher {

/// PMIx numbers a host's ranks in 16 bits.
inline constexpr int max_ranks_per_host = 65535;

/// What the mapper is asked. `granted` is a resource manager's allocation, if there is one.
rmaps::Request make_request(const Invocation& invocation, const std::vector<rmaps::Host>& granted);

/// What each node is to do. `node_of_host` is in step with the placement's hosts, and negative for one with no node.
Plan make_plan(const Invocation& invocation, const rmaps::Placement& placement, const std::vector<int>& node_of_host);

/// The hardware threads that this process may run on.
int usable_threads();

}  // namespace halyard::launcher
