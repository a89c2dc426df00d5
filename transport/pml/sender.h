#pragma once

// The sending half of the protocols in wire.h, and the backlog of what found no room.

#include "transport/pml/peer.h"

namespace halyard::pml {

/// Sends a header with no payload, now or ahead of everything else in the backlog.
void send_control(Peer& peer, Bytes header, btl::Order after);

template <class Header>
void send_control(Peer& peer, const Header& header, btl::Order after = btl::Order::none) {
  static_assert(sizeof header <= btl::max_header_size);
  send_control(peer, bytes_of(header), after);
}

/// Sends what there is room for. Whether anything went.
bool push_backlog(Peer& peer);

void on_reply(Peer& peer, const wire::Reply& reply);
void on_cancelled(const wire::Cancel& answer);

}  // namespace halyard::pml
