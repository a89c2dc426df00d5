#pragma once

#include <string>
#include <vector>

#include "launcher/messages.h"

namespace halyard::launcher {

struct RemoteHost {
  std::string name;
  Words command;  ///< Starts its daemon, from any host. Empty if `Muster::shared_command` does.
};

/// Daemons to start. They take the next places in the tree, in order.
struct Muster {
  std::vector<RemoteHost> hosts;
  Words shared_command;
  Welcome welcome;
};

struct Plan {
  JobPlan job;
  std::vector<Share> shares;  ///< By node.
};

/// Works out a job's plan, for which it may first have to hear from other hosts.
class Planner {
 public:
  /// Asked at the start, and whenever all daemons so far are ready. With no host in the answer, `plan` is complete.
  virtual Muster next_muster() = 0;
  virtual void learn(int node, Ready host) = 0;
  virtual Plan take_plan() = 0;

 protected:
  ~Planner() = default;
};

}  // namespace halyard::launcher
