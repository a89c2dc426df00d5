#include "launcher/tree/children.h"

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "launcher/tree/codec.h"
#include "runtime/error.h"

namespace halyard::launcher {

using namespace std::chrono_literals;

Children::Child::Child(Children& children, int number)
    : node(number),
      link(children.loop_, {.received = children.listener_.received,
                            .broken = [this, &children](int error) { children.await_return(*this, error); }}),
      patience_timer(children.loop_, [this, &children] { children.lose(*this); }) {}

const Contact& Children::contact() {
  if (!doorman_) {
    Doorman::Listener listener{
        .is_barred = [this](int caller) { return is_lost(caller); },
        .admit = [this](const Knock& knock, Descriptor socket) { admit(knock, std::move(socket)); },
    };
    doorman_.emplace(loop_, own_.node, own_.secret, std::move(listener));
  }
  return doorman_->contact();
}

std::vector<int> Children::nodes() const {
  std::vector<int> nodes;
  nodes.reserve(children_.size());
  for (const auto& [node, child] : children_) nodes.push_back(node);
  return nodes;
}

bool Children::any_connected() const {
  return std::ranges::any_of(children_, [](const auto& entry) { return entry.second.link.is_attached(); });
}

void Children::expect(int node) {
  if (node <= own_.node || own_.tree.parent_of(node) != own_.node) throw Error("node {} is no child of this one", node);
  children_.try_emplace(node, *this, node);
}

void Children::learn(const Contact& contact) {
  if (const auto found = children_.find(contact.node); found != children_.end()) found->second.contact = contact;
}

void Children::send(int node, const Envelope& envelope) {
  const auto found = children_.find(node);
  if (found != children_.end() && !found->second.is_lost) found->second.link.send(encode(envelope));
}

void Children::send_to_all(const Envelope& envelope) {
  if (children_.empty()) return;
  const std::string message = encode(envelope);
  for (auto& [node, child] : children_) {
    if (!child.is_lost) child.link.send(message);
  }
  for (auto& [node, child] : children_) child.link.flush();
}

bool Children::is_lost(int node) const {
  const auto found = children_.find(node);
  return found != children_.end() && found->second.is_lost;
}

void Children::admit(const Knock& knock, Descriptor socket) {
  const auto found = children_.find(knock.caller);
  if (found == children_.end()) return redirect(knock.caller, socket);
  Child& child = found->second;
  if (child.is_lost || knock.call <= child.last_call) return;
  child.last_call = knock.call;
  child.patience_timer.disable();
  child.link.attach(std::move(socket));
}

void Children::redirect(int caller, const Descriptor& socket) {
  const auto step = children_.find(own_.tree.next_step(own_.node, caller));
  const std::optional<Contact> next = step != children_.end() ? step->second.contact : std::nullopt;
  const Redirect answer{next.value_or(contact()), !next};
  const std::string frame = Link::first_frame(encode({own_.node, caller, answer}));
  std::ignore = send_part(socket.get(), std::as_bytes(std::span(frame)));  // If it fails, the caller calls again.
}

void Children::await_return(Child& child, int error) {
  child.last_error = error;
  // From the loop, since a link may break in the middle of a broadcast.
  if (error == 0 || error == EPROTO) {
    child.patience_timer.start(0ms);
  } else {
    child.patience_timer.start(is_reset(error) ? patience_after_reset : std::chrono::seconds(own_.patience_s));
  }
  listener_.disconnected();
}

void Children::lose(Child& child) {
  child.is_lost = true;
  const int error = child.last_error;
  listener_.lost({child.node, error == 0 || is_reset(error) ? "its daemon has died"
                              : error == EPROTO
                                  ? "its daemon sent a malformed message"
                                  : format("its connection broke ({}), and no address led back within {} s",
                                           std::strerror(error), own_.patience_s)});
}

}  // namespace halyard::launcher
