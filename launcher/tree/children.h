#pragma once

#include <map>
#include <optional>

#include "launcher/tree/doorman.h"
#include "launcher/tree/link.h"

namespace halyard::launcher {

/// A node's links to its children, and the door at which they call. A node that has none opens no socket.
class Children : Pinned {
 public:
  struct Listener {
    std::function<void(Envelope)> received;
    /// A connection has gone, though the child may yet make another.
    Action disconnected;
    std::function<void(Lost)> lost;
  };

  Children(EventLoop& loop, const Ticket& own, Listener listener)
      : loop_(loop), own_(own), listener_(std::move(listener)) {}

  /// Opens the door, if it is not yet open.
  const Contact& contact();
  bool empty() const { return children_.empty(); }
  std::vector<int> nodes() const;
  bool any_connected() const;

  /// Messages for the child are kept from now on, until it calls.
  void expect(int node);
  /// Callers from below that child are sent on to it from now on.
  void learn(const Contact& contact);
  /// Drops what is for a child that is lost, or was never expected.
  void send(int node, const Envelope& envelope);
  /// Writes at once.
  void send_to_all(const Envelope& envelope);

 private:
  struct Child {
    Child(Children& children, int number);

    const int node;
    Link link;
    Timer patience_timer;
    std::optional<Contact> contact;
    std::uint32_t last_call = 0;
    int last_error = 0;
    bool is_lost = false;
  };

  bool is_lost(int node) const;
  void admit(const Knock& knock, Descriptor socket);
  void redirect(int caller, const Descriptor& socket);
  void await_return(Child& child, int error);
  void lose(Child& child);

  EventLoop& loop_;
  const Ticket& own_;
  const Listener listener_;
  std::map<int, Child> children_;
  std::optional<Doorman> doorman_;
};

}  // namespace halyard::launcher
