#pragma once

#include <vector>

#include "launcher/job/planner.h"
#include "rmaps/host.h"

namespace halyard::launcher {

/// Knows which commands start daemons: a remote shell for each, or one srun for all.
class RemoteStart {
 public:
  /// `prefix` is that of --prefix, or empty.
  explicit RemoteStart(std::string prefix);

  /// The hosts that Slurm has granted; empty outside an allocation.
  const std::vector<rmaps::Host>& granted() const { return granted_; }
  /// srun starts daemons only once, and takes the hosts in the order of their names.
  bool uses_srun() const;
  Muster muster(const std::vector<rmaps::Host>& hosts, TopologyDetail detail) const;

 private:
  Words daemon_command(const rmaps::Host& host) const;
  Words srun_command(const std::vector<rmaps::Host>& hosts) const;

  const std::string prefix_;
  std::vector<rmaps::Host> granted_;
};

}  // namespace halyard::launcher
