#pragma once

#include <optional>

#include "launcher/tree/dialler.h"
#include "launcher/tree/link.h"

namespace halyard::launcher {

/// A daemon's way to its parent. It finds the parent by asking down the tree from the ticket's contact, and calls it
/// again whenever the connection breaks. Throws from the loop when the parent is gone.
class Uplink : Pinned {
 public:
  /// `congested` hears whether so much waits to go up that the ranks' output should be held.
  Uplink(EventLoop& loop, const Ticket& ticket, std::function<void(Envelope)> received,
         std::function<void(bool)> congested);

  /// Only once something has been received.
  void send(const Envelope& envelope);
  /// Writes what the connection will take now.
  void flush() { link_->flush(); }

 private:
  void call(std::chrono::milliseconds delay);
  void follow(const Redirect& redirect);
  void call_again(int error);
  void check_congestion();

  EventLoop& loop_;
  const std::chrono::seconds patience_;
  const std::function<void(Envelope)> received_;
  const std::function<void(bool)> congested_;
  Contact contact_;
  std::chrono::milliseconds backoff_{2};
  bool is_congested_ = false;
  std::unique_ptr<Link> link_;
  Dialler dialler_;
};

}  // namespace halyard::launcher
