#pragma once

#include "launcher/host/plan.h"
#include "launcher/mpirun/invocation.h"
#include "rmaps/placement.h"

namespace halyard::launcher {

/// PMIx numbers a host's ranks in 16 bits.
inline constexpr int max_ranks_per_host = 65535;

/// Asks the mapper where each rank goes.
rmaps::Placement place_ranks(const Invocation& invocation);

/// What this host is to do. Throws if the placement uses another.
HostPlan plan_this_host(const Invocation& invocation, const rmaps::Placement& placement);

/// The hardware threads that this process may run on.
int usable_threads();

}  // namespace halyard::launcher
