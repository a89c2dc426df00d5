#pragma once

#include <list>
#include <memory>

#include "launcher/daemon/agent.h"
#include "launcher/daemon/exchange.h"
#include "launcher/host/host.h"
#include "launcher/tree/children.h"

namespace halyard::launcher {

/// One host's place in a job's tree, in halyardd or in mpirun. It starts the daemons below it, passes messages up and
/// down, and has its own `Host` obey those that are for it. It must be made before any thread.
class Node : Pinned {
 public:
  struct Parent {
    std::function<void(Envelope)> send;
    /// After `Quit`: nothing is left to wait for.
    Action done;
  };

  Node(EventLoop& loop, Ticket ticket, Parent parent);

  /// Takes a message from the parent, a child or this node to where it is going.
  void route(Envelope envelope);
  /// While the way up is congested, output is held here and below.
  void set_congested(bool congested);

 private:
  void send(int to, Message message) { route({ticket_.node, to, std::move(message)}); }
  void deliver(Envelope& envelope);
  void hear_from_host(Message message);
  void send_for_exchange(int node, Message message);

  void obey(Welcome& order);
  void obey(Listening& news) { children_.learn(news.contact); }
  void obey(ExpectChild& order);
  void obey(RunAgent& order);
  void obey(JobPlan& plan) { job_ = std::move(plan); }
  void obey(Share& share);
  void obey(Start& order);
  void obey(Signal& order);
  void obey(End& order);
  void obey(Pause& order);
  void obey(Input& input);
  void obey(Quit& order);
  void obey(FenceReached& part) { exchange_.arrive(part); }
  void obey(FenceDone& news);
  void obey(DataQuery& query);
  void obey(RankData& data) { exchange_.learn(data); }

  PmixServer* server() { return host_ ? host_->server() : nullptr; }
  void apply_pause();
  void leave_if_done();

  EventLoop& loop_;
  const Ticket ticket_;
  const Parent parent_;
  Reaper reaper_;
  std::list<Agent> agents_;
  Children children_;
  Exchange exchange_;
  Welcome welcome_;
  JobPlan job_;
  std::unique_ptr<Host> host_;
  Pause asked_pause_;
  Pause applied_pause_;
  bool is_congested_ = false;
  bool is_quitting_ = false;
  Timer linger_timer_;
};

}  // namespace halyard::launcher
