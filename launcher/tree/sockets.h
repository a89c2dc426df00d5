#pragma once

#include "launcher/tree/ticket.h"
#include "runtime/owned.h"

// The tree's TCP sockets. All are nonblocking, and fail within seconds once the other host's kernel stops answering. A
// process that is merely stopped, or busy, is not mistaken for a dead one.
namespace halyard::launcher {

struct ListeningSocket {
  Descriptor socket;
  Contact contact;
};

/// Listens on every address, and names those that the `oob_tcp_` parameters allow.
ListeningSocket listen_as(int node);

/// These return no descriptor on failure, with `errno` set.
Descriptor accept_from(const Descriptor& listener);
Descriptor start_connecting(const IpAddress& address, std::uint16_t port);

}  // namespace halyard::launcher
