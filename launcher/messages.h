#pragma once

#include <functional>
#include <string>
#include <variant>

#include "launcher/host/events.h"
#include "launcher/host/plan.h"
#include "launcher/tree/ticket.h"
#include "runtime/representation.h"
#include "runtime/topology.h"

// All that the job and the nodes of its tree say to each other. Each message is a plain aggregate, which tree/codec.h
// can send as it is. Raise `protocol_version` with any change.
namespace halyard::launcher {

// Growing the tree.

/// A parent's first word to its child.
struct Welcome {
  Words environment;  ///< NAME=value, for the daemon and so for its ranks.
  TopologyDetail detail = TopologyDetail::cpus;
  std::string directory = {};  ///< mpirun's, from which the user's relative paths count.
};

/// The only word to a caller that is not this node's child: whom to call instead.
struct Redirect {
  Contact contact;
  bool after_a_while;
};

/// To a node's parent, once the node expects children.
struct Listening {
  Contact contact;
};

struct ExpectChild {
  int node;
};

/// Runs a command that starts a daemon, and gives it a ticket that leads to this node.
struct RunAgent {
  int node;  ///< `Ticket::from_slurm` if it starts them all.
  Words command;
};

struct AgentEnded {
  /// ssh's status for its own failures, as opposed to the remote command's.
  static constexpr int no_login = 255;

  int node;
  Exit exit;
  std::string last_output;
};

/// A daemon's first word to the job.
struct Ready {
  Topology topology;
  Representation representation;
};

/// A node is out of its parent's reach for good, and so are those below it.
struct Lost {
  int node;
  std::string reason;
};

/// A daemon has been asked from outside to end.
struct Signalled {
  int signal;
};

// Orders. `JobPlan` and `Share` come first, and are answered by `Prepared`.

struct Start {};

struct Signal {
  int signal;
};

struct End {
  int grace_ms;
};

/// Back-pressure, from a parent to its children: ranks that write to a paused stream block.
struct Pause {
  std::array<bool, 2> streams{};  ///< By `Stream`.
};

/// Empty text is the end of the input.
struct Input {
  std::string text;
};

/// No rank is left anywhere, so the daemons go.
struct Quit {
  int linger_ms;     ///< How long to wait for children and agents.
  bool ends_agents;  ///< Some may still be trying to start a daemon.
};

// The modex. Its data is PMIx's, and is passed on unread.

/// To a parent: all the ranks below are in the fence.
struct FenceReached {
  int ranks;
  std::string data;
};

struct FenceDone {
  std::string data;
};

/// To a parent, which answers with `RankData`.
struct DataWanted {
  int rank;
};

/// From the job to the rank's own host.
struct DataQuery {
  int rank;
};

struct RankData {
  int rank;
  bool found;
  std::string data;
};

using Message = std::variant<Welcome, Redirect, Listening, ExpectChild, RunAgent, AgentEnded, Ready, Lost, Signalled,
                             JobPlan, Share, Start, Signal, End, Pause, Input, Quit, FenceReached, FenceDone,
                             DataWanted, DataQuery, RankData, Prepared, RankStarted, RankConnected, RankFinalized,
                             RankAborted, RankExited, Output, Warning, InputTaken, Failed, Finished>;

struct Envelope {
  int from = 0;
  int to = 0;  ///< A node, `Tree::job` or `Tree::everyone`.
  Message message;
};

/// Called from the event loop only.
using Report = std::function<void(Message)>;

}  // namespace halyard::launcher
