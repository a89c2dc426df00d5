#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "launcher/job/planner.h"
#include "launcher/job/referee.h"

namespace halyard::launcher {

/// Has the job's daemons started, follows how far each has got, and says what became of those that fail. It does no
/// I/O.
class Roster {
 public:
  using Send = std::function<void(int node, Message)>;

  /// Without `tree_spawn`, the root runs every remote shell itself.
  Roster(std::string own_name, Tree tree, bool tree_spawn, Send send);

  void start(Muster muster);
  void ready(int node);
  bool all_ready() const { return starting_ == 0; }
  std::optional<Failure> agent_ended(AgentEnded news);
  /// For an agent whose end calls for nothing.
  void remember(AgentEnded news);
  Failure timed_out(std::chrono::seconds limit);

  /// A node is busy from when it is given ranks until they are gone, or it is.
  void set_busy(int node, bool busy);
  int busy_count() const { return busy_; }
  /// "n2, n5"
  std::string busy_hosts() const;
  Failure lost(const Lost& news);
  /// What the agent of the node that timed out, or else of the first that was lost, has said, as indented lines.
  std::string last_words() const;

  const std::string& name(int node) const { return entry(node).name; }
  bool has_shared_agent() const { return !shared_command_.empty(); }

 private:
  struct Entry {
    std::string name;
    Words command;
    int starter = Tree::root;
    bool is_ready = false;
    bool is_busy = false;
    std::optional<AgentEnded> agent = {};
  };

  const Entry& entry(int node) const;
  Entry& entry(int node) { return const_cast<Entry&>(std::as_const(*this).entry(node)); }
  std::string hosts_with(bool Entry::*state, bool value) const;
  std::string command_line(const Entry& entry) const;

  const Tree tree_;
  const bool tree_spawn_;
  const Send send_;
  std::vector<Entry> entries_;  ///< By node. The root's agent is the shared one.
  Words shared_command_;
  int starting_ = 0;
  int busy_ = 0;
  std::optional<int> first_late_;
  std::optional<int> first_lost_;
};

}  // namespace halyard::launcher
