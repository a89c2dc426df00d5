#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "runtime/little_endian.h"

namespace halyard::btl::openib {

/// Only ports of one kind can reach each other.
enum class Fabric : std::uint8_t { infiniband, roce_v2_ipv4, roce_v2_ipv6, roce_v2_link_local, roce_v1 };

using Gid = std::array<std::uint8_t, 16>;
using Secret = std::array<std::uint8_t, 16>;

/// One port of one process. A process's modex entry is an array of these.
struct PortContact {
  Secret secret;  ///< Whoever asks for a connection has to show it.
  Gid gid;
  LittleEndian<std::uint32_t> datagram_queue;
  LittleEndian<std::uint32_t> bandwidth;  ///< In Mbit/s.
  LittleEndian<std::uint32_t> largest_payload;
  LittleEndian<std::uint16_t> lid;
  Fabric fabric;
  std::uint8_t mtu;    ///< An `ibv_mtu`.
  std::uint8_t reads;  ///< The RDMA reads that it serves at once on a queue pair.
  std::uint8_t index;  ///< In that array.
  bool is_near;
  bool is_soft_roce;
  bool does_rdma;  ///< A rail only copies, unless both of its ends do.
  std::array<char, 40> name;
};

struct PortPair {
  std::size_t local;
  std::size_t remote;
  bool is_spare;
};

/// Which ports of two processes talk to each other. They get the same pairs in the same order, if just one of them says
/// that it `leads`. A port is in a second pair only as a spare, for a port of the other side that would have none.
std::vector<PortPair> pair_ports(std::span<const PortContact> local, std::span<const PortContact> remote, bool leads);

}  // namespace halyard::btl::openib
