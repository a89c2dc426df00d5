#pragma once

#include <array>
#include <deque>
#include <memory>
#include <vector>

#include "runtime/intrusive_list.h"
#include "runtime/representation.h"
#include "transport/btl/btl.h"
#include "transport/btl/sm/ring.h"
#include "transport/pml/sketches.h"
#include "transport/pml/statistics.h"
#include "transport/pml/traffic.h"
#include "transport/pml/wire.h"

namespace halyard::pml {

using btl::PeerId;

struct Message;
struct Receive;
struct Send;
class Rendezvous;

namespace network {
class Route;
}

/// What waits for room on the way to one peer, most urgent first.
struct Backlog {
  struct Control {
    std::array<std::byte, btl::max_header_size> header;
    std::size_t size;
    btl::Order after;
  };
  /// Bytes that the receiver has asked for.
  struct Range {
    Send* send;
    wire::Token receive;
    std::size_t offset;
    std::size_t end;
  };

  std::deque<Control> controls;
  /// In MPI's order, each until its head has gone. They pass `ranges`, so a long transfer holds up no later message.
  IntrusiveList<Send> messages;
  std::deque<Range> ranges;
  /// Each has a part that finishes when the route is flushed, as the application may then stop calling MPI.
  std::vector<Send*> flushing;

  bool empty() const { return controls.empty() && messages.empty() && ranges.empty() && flushing.empty(); }
};

/// The message whose head is coming in from a peer, and where that goes: to a receive or, until one is posted, aside.
struct Arrival {
  Receive* receive = nullptr;
  Message* message = nullptr;
  std::size_t offset = 0;
  std::size_t end = 0;
};

/// All that this process keeps about another. It is made on first use.
struct Peer : Pinned {
  explicit Peer(PeerId id);
  ~Peer();

  /// Connects on first use, so that hearing from a peer costs no route back to it.
  btl::Endpoint& endpoint() { return endpoint_ != nullptr ? *endpoint_ : connect(); }
  void read_limits();
  void spend_credit(std::size_t head) { credit -= static_cast<std::int64_t>(wire::credit_for(head)); }
  /// Call when the queue of messages has become empty or has ceased to be.
  void update_shortcut() {
    shortcut = backlog.messages.empty() && eager_bound > wire::small_payload && !job_is_mixed ? ring_ : nullptr;
  }

  /// Set while a small message can go straight into a shared-memory ring.
  btl::sm::RingWriter* shortcut = nullptr;
  std::int64_t credit;
  Sent sent;  ///< Unless a route counts them.
  const PeerId id;

  // These are known once connected.
  std::string_view transport;       ///< Empty on a network.
  network::Route* route = nullptr;  ///< The endpoint, if it is on a network.
  Representation representation = native_representation;

  Traffic traffic;

  // Sending. The limits are known once connected.
  btl::Limits limits{};
  std::size_t eager_bound = 0;  ///< Payloads below this are sent eagerly.
  bool credit_is_withheld = false;
  bool wants_no_head = false;
  bool is_backlogged = false;
  Backlog backlog;

  // Receiving.
  Arrival arrival;
  std::size_t credit_owed = 0;
  std::size_t buffered = 0;
  bool is_withheld = false;
  std::unique_ptr<Rendezvous> rendezvous;

  Sketches sketches;

 private:
  btl::Endpoint& connect();

  btl::Endpoint* endpoint_ = nullptr;
  std::unique_ptr<btl::Endpoint> own_endpoint_;
  btl::sm::RingWriter* ring_ = nullptr;
};

/// By id; null until first used. Its untouched pages take no memory.
inline constinit Peer** peer_table = nullptr;

inline constinit PeerId own_id = 0;

Peer& add_peer(PeerId id);

inline Peer& peer_of(PeerId id) {
  Peer* const known = peer_table[id];
  return known != nullptr ? *known : add_peer(id);
}

}  // namespace halyard::pml
