#include "launcher/tree/sockets.h"

#include <netinet/tcp.h>

#include <algorithm>
#include <cerrno>

#include "runtime/error.h"
#include "runtime/param/param.h"
#include "runtime/words.h"

namespace halyard::launcher {
namespace {

/// Reads "5000-5099,6000". An empty list is port 0, which leaves the choice to the kernel.
std::vector<std::pair<int, int>> port_ranges(std::string_view list) {
  if (list.empty()) return {{0, 0}};
  std::vector<std::pair<int, int>> ranges;
  for (const std::string_view item : split(list, ",")) {
    const std::vector<std::string_view> ends = split(item, "-");
    const auto first = parse_integer<std::uint16_t>(ends.front());
    const auto last = parse_integer<std::uint16_t>(ends.back());
    if (ends.size() > 2 || !first || !last || *first == 0 || *last < *first) {
      throw Error("{} is neither a port nor a range such as 5000-5099", quote(item));
    }
    ranges.emplace_back(*first, *last);
  }
  return ranges;
}

const Param<std::string> if_include{{
    .name = "oob_tcp_if_include",
    .help = "Interfaces or subnets on which mpirun and its daemons call each other, as in eth0,10.1.0.0/16",
    .synonyms = {"prte_if_include"},
    .check = check_interface_list,
}};
const Param<std::string> if_exclude{{
    .name = "oob_tcp_if_exclude",
    .help = "Interfaces or subnets on which mpirun and its daemons do not call each other",
    .synonyms = {"prte_if_exclude"},
    .check = check_interface_list,
}};
const Param<std::string> ports{{
    .name = "oob_tcp_dynamic_ipv4_ports",
    .help = "Ports on which mpirun and its daemons may listen, over IPv6 too, as in 5000-5099,6000; by default any",
    .synonyms = {"oob_tcp_dynamic_ipv6_ports"},
    .check = [](std::string_view list) { port_ranges(list); },
}};

/// A connection whose data or probes go unanswered for this long is given up, and made again.
constexpr int silence_limit_ms = 3000;
constexpr std::size_t max_addresses = 256;

bool set_option(const Descriptor& socket, int level, int name, int value) {
  return ::setsockopt(socket.get(), level, name, &value, sizeof value) == 0;
}

bool tune(const Descriptor& socket) {
  return set_option(socket, IPPROTO_TCP, TCP_NODELAY, 1) && set_option(socket, SOL_SOCKET, SO_KEEPALIVE, 1) &&
         set_option(socket, IPPROTO_TCP, TCP_KEEPIDLE, 1) && set_option(socket, IPPROTO_TCP, TCP_KEEPINTVL, 1) &&
         set_option(socket, IPPROTO_TCP, TCP_USER_TIMEOUT, silence_limit_ms);
}

Descriptor new_socket(const IpAddress& address) {
  return Descriptor(::socket(address.family(), SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
}

/// Empty if only the loopback interface is left, which serves daemons that share this host's network.
std::vector<IpAddress> allowed_addresses() {
  std::vector<IpAddress> addresses;
  for (const Interface& interface : list_interfaces(if_include.get(), if_exclude.get())) {
    addresses.insert(addresses.end(), interface.addresses.begin(), interface.addresses.end());
  }
  if (addresses.size() > max_addresses) addresses.resize(max_addresses);
  const std::string& include = if_include.get();
  if (addresses.empty() && !include.empty() && include != "lo" && !include.starts_with("127.")) {
    throw Error("oob_tcp_if_include is {}, and no such interface is up", quote(include));
  }
  return addresses;
}

Descriptor listen_on(const IpAddress& address) {
  for (const auto& [first, last] : port_ranges(ports.get())) {
    for (int port = first; port <= last; ++port) {
      Descriptor socket = new_socket(address);
      const SocketAddress place = address.with_port(static_cast<std::uint16_t>(port));
      if (socket && set_option(socket, SOL_SOCKET, SO_REUSEADDR, 1) &&
          (address.version == 4 || set_option(socket, IPPROTO_IPV6, IPV6_V6ONLY, 0)) &&
          ::bind(socket.get(), place.get(), place.size) == 0 && ::listen(socket.get(), SOMAXCONN) == 0) {
        return socket;
      }
    }
  }
  throw system_error(ports.get().empty() ? "listen for the job's daemons"
                                         : format("listen on a port of oob_tcp_dynamic_ipv4_ports, {}", ports.get()));
}

}  // namespace

ListeningSocket listen_as(int node) {
  std::vector<IpAddress> addresses = allowed_addresses();
  const bool has_ipv6 = std::ranges::count(addresses, 6, &IpAddress::version) > 0;
  const IpAddress place = addresses.empty() ? IpAddress::loopback(4) : IpAddress::any(has_ipv6 ? 6 : 4);
  if (addresses.empty()) addresses.push_back(place);
  Descriptor socket = listen_on(place);
  SocketAddress bound;
  if (::getsockname(socket.get(), bound.get(), &bound.size) != 0) throw system_error("read a socket's port");
  return {std::move(socket), {node, std::move(addresses), bound.port()}};
}

Descriptor accept_from(const Descriptor& listener) {
  Descriptor socket(::accept4(listener.get(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC));
  return socket && tune(socket) ? std::move(socket) : Descriptor();
}

Descriptor start_connecting(const IpAddress& address, std::uint16_t port) {
  Descriptor socket = new_socket(address);
  const SocketAddress place = address.with_port(port);
  const bool started =
      socket && tune(socket) && (::connect(socket.get(), place.get(), place.size) == 0 || errno == EINPROGRESS);
  return started ? std::move(socket) : Descriptor();
}

}  // namespace halyard::launcher
