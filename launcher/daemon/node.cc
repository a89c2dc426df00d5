#include "launcher/daemon/node.h"

#include <algorithm>
#include <csignal>

#include "launcher/host/executable.h"
#include "runtime/error.h"

namespace halyard::launcher {

Node::Node(EventLoop& loop, Ticket ticket, Parent parent)
    : loop_(loop),
      ticket_(std::move(ticket)),
      parent_(std::move(parent)),
      reaper_(loop,
              [this] {
                if (host_) host_->finish_if_done();
                leave_if_done();
              }),
      children_(loop, ticket_,
                {.received = [this](Envelope envelope) { route(std::move(envelope)); },
                 .disconnected = [this] { leave_if_done(); },
                 .lost =
                     [this](Lost lost) {
                       if (!is_quitting_) send(Tree::job, std::move(lost));
                     }}),
      exchange_(ticket_.tree.parent_of(ticket_.node),
                [this](int node, Message message) { send_for_exchange(node, std::move(message)); }),
      linger_timer_(loop, parent_.done) {
  block_signals({SIGPIPE});
}

void Node::route(Envelope envelope) {
  if (envelope.to == Tree::everyone) children_.send_to_all(envelope);
  if (envelope.to == Tree::everyone || envelope.to == ticket_.node) return deliver(envelope);
  const int step = ticket_.tree.next_step(ticket_.node, envelope.to);
  step > ticket_.node ? children_.send(step, envelope) : parent_.send(std::move(envelope));
}

void Node::deliver(Envelope& envelope) {
  const auto act = [&](auto& message) {
    if constexpr (std::is_same_v<decltype(message), DataWanted&>) {
      exchange_.ask(envelope.from, message.rank);
    } else if constexpr (requires { this->obey(message); }) {
      obey(message);
    } else {
      throw Error("a daemon got a message of kind {}, which is not for daemons", envelope.message.index());
    }
  };
  try {
    std::visit(act, envelope.message);
  } catch (const Error& error) {
    send(Tree::job, Failed{1, error.what()});
  }
}

void Node::hear_from_host(Message message) {
  if (std::holds_alternative<FenceReached>(message) || std::holds_alternative<DataWanted>(message)) {
    send(ticket_.node, std::move(message));
  } else {
    const int to = std::holds_alternative<RankData>(message) ? Tree::root : Tree::job;
    send(to, std::move(message));
  }
}

void Node::send_for_exchange(int node, Message message) {
  if (node != ticket_.node) return send(node, std::move(message));
  if (PmixServer* pmix = server()) pmix->give_data(std::get<RankData>(message));
}

void Node::obey(Welcome& order) { welcome_ = std::move(order); }

void Node::obey(ExpectChild& order) {
  if (children_.empty()) send(ticket_.tree.parent_of(ticket_.node), Listening{children_.contact()});
  children_.expect(order.node);
  send(order.node, welcome_);
}

void Node::obey(RunAgent& order) {
  Ticket ticket = ticket_;
  ticket.contact = children_.contact();
  ticket.node = order.node;
  try {
    agents_.emplace_back(loop_, reaper_, order, ticket, [this](AgentEnded news) { send(Tree::job, std::move(news)); });
  } catch (const StartError& error) {
    if (ticket_.node == Tree::root) throw;
    // The remote shell may be installed on mpirun's host alone.
    send(Tree::job, AgentEnded{order.node, {.code = AgentEnded::no_login}, error.what()});
  }
}

void Node::obey(Share& share) {
  exchange_.set_ranks_in_subtree(share.ranks_in_subtree);
  if (share.ranks.empty() || host_) return;
  host_ = std::make_unique<Host>(loop_, reaper_, HostPlan{std::move(job_), std::move(share)},
                                 [this](Message message) { hear_from_host(std::move(message)); });
  host_->pause_output(applied_pause_);
  host_->prepare();
}

void Node::obey(Start& /*order*/) {
  if (host_) host_->start();
}

void Node::obey(Signal& order) {
  if (host_) host_->signal(order.signal);
}

void Node::obey(End& order) {
  if (host_) host_->end(std::chrono::milliseconds(order.grace_ms));
}

void Node::obey(Input& input) {
  if (host_) host_->send_input(input.text);
}

void Node::obey(FenceDone& news) {
  exchange_.forget();
  if (PmixServer* pmix = server()) pmix->end_fence(news.data);
}

void Node::obey(DataQuery& query) {
  if (PmixServer* pmix = server()) pmix->look_up(query.rank);
}

void Node::obey(Pause& order) {
  asked_pause_ = order;
  apply_pause();
}

void Node::set_congested(bool congested) {
  is_congested_ = congested;
  apply_pause();
}

void Node::apply_pause() {
  const Pause pause = is_congested_ ? Pause{{true, true}} : asked_pause_;
  if (std::exchange(applied_pause_, pause).streams == pause.streams) return;
  if (host_) host_->pause_output(pause);
  // Each child decides anew for those below it, so this is no broadcast.
  for (const int child : children_.nodes()) send(child, pause);
}

void Node::obey(Quit& order) {
  is_quitting_ = true;
  if (order.ends_agents) {
    for (Agent& agent : agents_) agent.terminate();
  }
  linger_timer_.start(std::chrono::milliseconds(order.linger_ms));
  leave_if_done();
}

void Node::leave_if_done() {
  if (!is_quitting_ || children_.any_connected() || std::ranges::any_of(agents_, &Agent::is_running)) return;
  linger_timer_.disable();
  parent_.done();
}

}  // namespace halyard::launcher
