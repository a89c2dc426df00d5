#pragma once

#include <hwloc.h>

#include <unordered_map>

#include "launcher/event_loop.h"
#include "launcher/host/environment.h"
#include "launcher/messages.h"

namespace halyard::launcher {

/// The PMIx server of this host's ranks; a process can have one. It makes no file, so none can be left behind.
/// PMIx calls it on a thread of its own, and it passes the news to the loop before the rank hears back.
class PmixServer : Pinned {
 public:
  PmixServer(EventLoop& loop, const HostPlan& plan, Report report);
  ~PmixServer();

  /// Expects a rank, and adds to its environment the way here.
  void admit(int rank, Environment& environment);

  /// The answer to `FenceReached`.
  void end_fence(const std::string& data);
  /// The answer to `DataWanted`.
  void give_data(const RankData& data);
  /// Reports `RankData` for one of this host's ranks, once it has committed any. It may have exited since.
  void look_up(int rank);

 private:
  friend struct PmixCallbacks;
  /// Gives PMIx what it waits for.
  using Reply = std::function<void(bool found, const std::string& data)>;

  EventLoop& loop_;
  const HostPlan& plan_;
  const Report report_;
  Owned<hwloc_topology, hwloc_topology_destroy> topology_;
  Reply fence_reply_;
  std::unordered_multimap<int, Reply> data_replies_;  ///< By rank.
};

}  // namespace halyard::launcher
