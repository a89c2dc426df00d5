#pragma once

// How a socket becomes a rail's connection. The caller sends a `Hello` with the other's `knock`, and gets its `answer`.
// So both are known by secrets from the modex, whatever their addresses. Several sockets may get that far, as both
// sides may call, each by several paths. The lower rank takes the first, and says so with one byte.

#include <list>

#include "transport/btl/tcp/contact.h"
#include "transport/btl/tcp/poller.h"

namespace halyard::btl::tcp {

/// What a handshake is for.
class Callee {
 public:
  virtual PeerId peer() const = 0;
  virtual std::uint8_t index() const = 0;
  virtual const Contact::Head& peers_contact() const = 0;
  virtual bool wants_connection() const = 0;
  virtual void on_connected(Descriptor socket) = 0;
  /// Its last handshake has failed.
  virtual void on_unreachable() = 0;

  std::vector<std::string> troubles;  ///< The paths that were tried, and what became of each.

 protected:
  ~Callee() = default;
};

/// The listening sockets, and all handshakes under way.
class Switchboard : Pinned {
 public:
  /// Null if there is no such rail.
  using Find = std::function<Callee*(PeerId peer, std::uint8_t rail)>;

  Switchboard(Poller& poller, PeerId self, const Contact::Head& contact, Find find);
  ~Switchboard();

  /// Returns the port, or 0 if the kernel lacks that version of IP. A `first_port` of 0 leaves the choice to it.
  std::uint16_t listen(const IpAddress& address, int first_port, int port_count);
  void call(Callee& callee, const std::vector<RailPlan::Path>& paths);
  void hang_up_on(const Callee& callee);
  /// Call between polls.
  void tidy() {
    if (has_ended_) forget_ended();
  }

 private:
  class Listener;
  class Handshake;

  void admit(Descriptor socket);
  void dial(Callee& callee, const RailPlan::Path& path, int redials);
  void give_up_if_hopeless(Callee& callee);
  void forget_ended();

  Poller& poller_;
  PeerId self_;
  const Contact::Head& contact_;
  Find find_;
  std::list<Listener> listeners_;
  std::list<Handshake> handshakes_;
  bool has_ended_ = false;
};

}  // namespace halyard::btl::tcp
