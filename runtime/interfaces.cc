#include "runtime/interfaces.h"

#include <arpa/inet.h>
#include <ifaddrs.h>
#include <net/if.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "runtime/error.h"
#include "runtime/owned.h"
#include "runtime/words.h"

namespace halyard {
namespace {

IpAddress address_in(const sockaddr& socket_address) {
  IpAddress address = IpAddress::any(socket_address.sa_family == AF_INET ? 4 : 6);
  if (address.version == 4) {
    std::memcpy(address.bytes.data(), &reinterpret_cast<const sockaddr_in&>(socket_address).sin_addr, 4);
  } else {
    std::memcpy(address.bytes.data(), &reinterpret_cast<const sockaddr_in6&>(socket_address).sin6_addr, 16);
  }
  return address;
}

bool is_link_local(const IpAddress& address) { return IpAddress{6, 10, {0xfe, 0x80}}.subnet_contains(address); }

class InterfaceList {
 public:
  explicit InterfaceList(std::string_view list) {
    for (const std::string_view item : split(list, ",")) {
      if (!item.empty()) add(item);
    }
  }

  bool empty() const { return names_.empty() && subnets_.empty(); }
  bool has(std::string_view name, const IpAddress& address) const {
    return std::ranges::count(names_, name) != 0 ||
           std::ranges::any_of(subnets_, [&](const IpAddress& subnet) { return subnet.subnet_contains(address); });
  }

 private:
  void add(std::string_view item) {
    const std::size_t slash = item.find('/');
    const std::string address(item.substr(0, slash));
    IpAddress subnet = IpAddress::any(address.find(':') == std::string::npos ? 4 : 6);
    const bool is_address = inet_pton(subnet.family(), address.c_str(), subnet.bytes.data()) == 1;
    if (!is_address && slash == std::string_view::npos) return names_.push_back(item);
    const unsigned bits = subnet.version == 4 ? 32 : 128;
    const auto prefix = slash == std::string_view::npos ? bits : parse_integer<unsigned>(item.substr(slash + 1));
    if (!is_address || !prefix || *prefix > bits) {
      throw Error("{} is neither an interface nor a subnet such as 10.1.0.0/16 or fd00::/64", quote(item));
    }
    subnet.prefix = static_cast<std::uint8_t>(*prefix);
    subnets_.push_back(subnet);
  }

  std::vector<std::string_view> names_;
  std::vector<IpAddress> subnets_;
};

}  // namespace

std::uint16_t SocketAddress::port() const {
  static_assert(offsetof(sockaddr_in, sin_port) == offsetof(sockaddr_in6, sin6_port));
  return ntohs(reinterpret_cast<const sockaddr_in*>(&storage)->sin_port);
}

IpAddress IpAddress::loopback(int version) {
  IpAddress address = any(version);
  inet_pton(address.family(), version == 4 ? "127.0.0.1" : "::1", address.bytes.data());
  return address;
}

bool IpAddress::subnet_contains(const IpAddress& other) const {
  if (version != other.version) return false;
  for (int index = 0; index < std::ssize(bytes) && 8 * index < prefix; ++index) {
    if ((bytes[index] ^ other.bytes[index]) >> std::max(8 * (index + 1) - prefix, 0) != 0) return false;
  }
  return true;
}

SocketAddress IpAddress::with_port(std::uint16_t port) const {
  SocketAddress result;
  const auto set = [&](const auto& address) {
    std::memcpy(&result.storage, &address, sizeof address);
    result.size = sizeof address;
  };
  if (version == 4) {
    sockaddr_in address{AF_INET, htons(port), {}, {}};
    std::memcpy(&address.sin_addr, bytes.data(), 4);
    set(address);
  } else {
    set(sockaddr_in6{AF_INET6, htons(port), 0, std::bit_cast<in6_addr>(bytes), 0});
  }
  return result;
}

std::string IpAddress::text() const {
  std::array<char, INET6_ADDRSTRLEN> letters{};
  inet_ntop(family(), bytes.data(), letters.data(), letters.size());
  return letters.data();
}

std::vector<Interface> list_interfaces(std::string_view include, std::string_view exclude) {
  const InterfaceList included(include);
  const InterfaceList excluded(exclude);
  ifaddrs* first = nullptr;
  if (getifaddrs(&first) != 0) throw system_error("list the network interfaces");
  const Owned<ifaddrs, freeifaddrs> owner(first);

  std::vector<Interface> interfaces;
  for (const ifaddrs* each = first; each != nullptr; each = each->ifa_next) {
    if (each->ifa_addr == nullptr || (each->ifa_addr->sa_family != AF_INET && each->ifa_addr->sa_family != AF_INET6) ||
        (each->ifa_flags & (IFF_UP | IFF_LOOPBACK)) != IFF_UP) {
      continue;
    }
    IpAddress address = address_in(*each->ifa_addr);
    for (const std::uint8_t byte : address_in(*each->ifa_netmask).bytes) address.prefix += std::popcount(byte);
    const std::string_view name = each->ifa_name;
    if (is_link_local(address) || excluded.has(name, address) || !(included.empty() || included.has(name, address)))
      continue;
    auto known = std::ranges::find(interfaces, name, &Interface::name);
    if (known == interfaces.end()) known = interfaces.insert(known, {std::string(name), {}});
    known->addresses.push_back(address);
  }
  return interfaces;
}

void check_interface_list(std::string_view list) { const InterfaceList parsed(list); }

}  // namespace halyard
