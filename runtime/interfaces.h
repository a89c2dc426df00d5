#pragma once

// This host's network interfaces, and the lists by which users choose among them.

#include <netinet/in.h>

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace halyard {

struct SocketAddress {
  sockaddr_storage storage{};
  socklen_t size = sizeof storage;

  sockaddr* get() { return reinterpret_cast<sockaddr*>(&storage); }
  const sockaddr* get() const { return reinterpret_cast<const sockaddr*>(&storage); }
  std::uint16_t port() const;
};

/// An address and the length of its subnet's prefix. Single bytes, so it crosses hosts as it is.
struct IpAddress {
  std::uint8_t version = 4;
  std::uint8_t prefix = 0;
  std::array<std::uint8_t, 16> bytes{};

  static IpAddress any(int version) { return {static_cast<std::uint8_t>(version)}; }
  static IpAddress loopback(int version);

  int family() const { return version == 4 ? AF_INET : AF_INET6; }
  bool is_same(const IpAddress& other) const { return version == other.version && bytes == other.bytes; }
  bool subnet_contains(const IpAddress& other) const;
  SocketAddress with_port(std::uint16_t port) const;
  std::string text() const;
};

struct Interface {
  std::string name;
  std::vector<IpAddress> addresses;
};

/// Those that are up, with the addresses that another host might reach: no loopback or IPv6 link-local ones.
/// Both lists have names or subnets, as in eth0,10.1.0.0/16. An empty `include` allows all.
std::vector<Interface> list_interfaces(std::string_view include = "", std::string_view exclude = "");

/// Throws if it is no such list.
void check_interface_list(std::string_view list);

}  // namespace halyard
