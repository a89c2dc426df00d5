#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "launcher/tree/shape.h"
#include "runtime/interfaces.h"

namespace halyard::launcher {

inline constexpr int protocol_version = 2;

/// 128 random bits.
using Token = std::array<std::uint8_t, 16>;
Token random_token();

/// Where a node listens.
struct Contact {
  int node = 0;
  std::vector<IpAddress> addresses;
  std::uint16_t port = 0;
};

/// What a daemon needs to join its job. It comes on standard input, where other users cannot read it.
struct Ticket {
  /// In `node`: the daemon finds its number in Slurm's variables.
  static constexpr int from_slurm = Tree::root;

  Token secret{};
  Tree tree;
  int patience_s = 0;  ///< How long a broken connection may take to be made again.
  Contact contact;
  int node = Tree::root;
};

/// One printable line, which any remote shell passes on unharmed.
std::string ticket_line(const Ticket& ticket);
Ticket parse_ticket(std::string_view line);

}  // namespace halyard::launcher
