#pragma once

// What a process tells its peers through the modex, and the rails that follow from two such contacts.

#include <optional>

#include "runtime/interfaces.h"
#include "runtime/little_endian.h"
#include "transport/btl/rail.h"

namespace halyard::btl::tcp {

using Secret = std::array<std::byte, 16>;

struct Contact {
  struct Head {
    Secret knock;   ///< Whoever connects to this process says it first.
    Secret answer;  ///< This process says it in return.
    /// Equal for processes that share a loopback interface.
    std::array<char, 36> boot_id;
    LittleEndian<std::uint64_t> network_namespace;
    LittleEndian<std::uint16_t> port_v4;  ///< 0 if it does not listen.
    LittleEndian<std::uint16_t> port_v6;

    std::uint16_t port_for(const IpAddress& ip) const { return ip.version == 4 ? port_v4 : port_v6; }
  };
  /// An interface's addresses stand together.
  struct Address {
    std::array<char, 16> interface;
    LittleEndian<std::uint32_t> bandwidth;  ///< In Mbit/s.
    IpAddress ip;

    std::string interface_name() const;
  };

  /// With new secrets and no ports.
  static Contact of_this_process(const std::vector<Interface>& interfaces);
  static std::optional<Contact> decode(Bytes bytes);
  std::vector<std::byte> encode() const;

  Head head;
  std::vector<Address> addresses;
};

struct RailPlan {
  struct Path {
    std::optional<IpAddress> from;  ///< Left to the kernel for a routed rail.
    IpAddress to;
  };

  Rail::Description description;
  std::vector<Path> paths;  ///< All are tried at once.
};

/// One rail for each pair of interfaces in one subnet, and a spare one for whatever routes may join the rest. Both
/// sides get the same list. `is_lower` says which of the two processes this is.
std::vector<RailPlan> plan_rails(const Contact& own, const Contact& peer, bool is_lower);

}  // namespace halyard::btl::tcp
