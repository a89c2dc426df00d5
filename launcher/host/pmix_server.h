#pragma once

#include <hwloc.h>

#include "launcher/event_loop.h"
#include "launcher/host/environment.h"
#include "launcher/host/events.h"
#include "launcher/host/plan.h"

namespace halyard::launcher {

/// The PMIx server of this host's ranks; a process can have one. It makes no file, so none can be left behind.
/// PMIx calls it on a thread of its own, and it passes the news to the loop before the rank hears back.
class PmixServer : Pinned {
 public:
  PmixServer(EventLoop& loop, const HostPlan& plan, HostEvents& events);
  ~PmixServer();

  /// Expects a rank, and adds to its environment the way here.
  void admit(int rank, Environment& environment);

 private:
  friend struct PmixCallbacks;

  EventLoop& loop_;
  const HostPlan& plan_;
  HostEvents& events_;
  Owned<hwloc_topology, hwloc_topology_destroy> topology_;
};

}  // namespace halyard::launcher
