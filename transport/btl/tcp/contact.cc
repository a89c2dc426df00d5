#include "transport/btl/tcp/contact.h"

#include <sys/stat.h>

#include <algorithm>
#include <fstream>

#include "runtime/error.h"
#include "runtime/secret.h"
#include "runtime/words.h"

namespace halyard::btl::tcp {
namespace {

using Address = Contact::Address;
using Addresses = std::vector<Address>;

constexpr int bandwidth_if_unknown = 1000;

std::uint32_t bandwidth_of(const std::string& interface) {
  int speed = 0;
  std::ifstream(format("/sys/class/net/{}/speed", interface)) >> speed;
  return speed > 0 ? speed : bandwidth_if_unknown;
}

/// An address that both hosts have, as that of docker0 often is, leads nowhere.
Addresses usable_addresses(const Contact& own, const Contact& other) {
  Addresses usable = own.addresses;
  std::erase_if(usable, [&](const Address& address) {
    return other.head.port_for(address.ip) == 0 || own.head.port_for(address.ip) == 0 ||
           std::ranges::any_of(other.addresses, [&](const Address& theirs) { return theirs.ip.is_same(address.ip); });
  });
  return usable;
}

bool share_subnet(const Address& one, const Address& other) {
  return one.ip.subnet_contains(other.ip) && other.ip.subnet_contains(one.ip);
}

/// Takes an interface's addresses out.
Addresses take(Addresses& from, std::array<char, 16> interface) {
  const auto rest = std::stable_partition(from.begin(), from.end(),
                                          [&](const Address& address) { return address.interface != interface; });
  Addresses taken(rest, from.end());
  from.erase(rest, from.end());
  return taken;
}

RailPlan direct_rail(const Addresses& own, const Addresses& peer) {
  RailPlan plan{{own[0].interface_name(), peer[0].interface_name(),
                 static_cast<double>(std::min<std::uint32_t>(own[0].bandwidth, peer[0].bandwidth))},
                {}};
  for (const Address& to : peer) {
    const auto from = std::ranges::find_if(own, [&](const Address& address) { return share_subnet(address, to); });
    if (from != own.end()) plan.paths.push_back({from->ip, to.ip});
  }
  return plan;
}

std::string names_of(const Addresses& addresses) {
  std::vector<std::string> names;
  for (const Address& address : addresses) names.push_back(address.interface_name());
  names.erase(std::unique(names.begin(), names.end()), names.end());
  return join(names, " or ");
}

}  // namespace

std::string Contact::Address::interface_name() const { return {interface.begin(), std::ranges::find(interface, '\0')}; }

Contact Contact::of_this_process(const std::vector<Interface>& interfaces) {
  Contact contact{};
  Head& head = contact.head;
  head.knock = random_value<Secret>();
  head.answer = random_value<Secret>();
  struct stat space {};
  if (!std::ifstream("/proc/sys/kernel/random/boot_id").read(head.boot_id.data(), std::ssize(head.boot_id)) ||
      ::stat("/proc/self/ns/net", &space) != 0) {
    throw system_error("read from /proc which network this process is in");
  }
  head.network_namespace = space.st_ino;
  for (const Interface& interface : interfaces) {
    Address address{{}, bandwidth_of(interface.name), {}};
    interface.name.copy(address.interface.data(), address.interface.size());
    for (const IpAddress& ip : interface.addresses) {
      address.ip = ip;
      contact.addresses.push_back(address);
    }
  }
  return contact;
}

std::vector<std::byte> Contact::encode() const {
  std::vector<std::byte> bytes(sizeof head + addresses.size() * sizeof(Address));
  store(bytes.data(), head);
  std::ranges::copy(std::as_bytes(std::span(addresses)), bytes.begin() + sizeof head);
  return bytes;
}

std::optional<Contact> Contact::decode(Bytes bytes) {
  if (bytes.size() < sizeof(Head) || (bytes.size() - sizeof(Head)) % sizeof(Address) != 0) return std::nullopt;
  Contact contact{load<Head>(bytes.data()), {}};
  for (bytes = bytes.subspan(sizeof(Head)); !bytes.empty(); bytes = bytes.subspan(sizeof(Address))) {
    contact.addresses.push_back(load<Address>(bytes.data()));
  }
  return contact;
}

std::vector<RailPlan> plan_rails(const Contact& own, const Contact& peer, bool is_lower) {
  if (own.head.boot_id == peer.head.boot_id && own.head.network_namespace == peer.head.network_namespace) {
    const int version = own.head.port_v4 != 0 && peer.head.port_v4 != 0 ? 4 : 6;
    return {{{"lo", "lo", 100'000}, {{std::nullopt, IpAddress::loopback(version)}}}};
  }

  std::vector<RailPlan> plans;
  Addresses ours = usable_addresses(own, peer);
  Addresses theirs = usable_addresses(peer, own);
  Addresses& lower = is_lower ? ours : theirs;
  Addresses& higher = is_lower ? theirs : ours;
  while (plans.size() + 1 < max_rails) {
    const auto one = std::find_first_of(lower.begin(), lower.end(), higher.begin(), higher.end(), share_subnet);
    if (one == lower.end()) break;
    const auto other =
        std::ranges::find_if(higher, [&](const Address& address) { return share_subnet(*one, address); });
    const Addresses of_higher = take(higher, other->interface);
    const Addresses of_lower = take(lower, one->interface);
    plans.push_back(is_lower ? direct_rail(of_lower, of_higher) : direct_rail(of_higher, of_lower));
  }
  if (!ours.empty() && !theirs.empty()) {
    RailPlan& routed = plans.emplace_back();
    routed.description = {names_of(ours), names_of(theirs), bandwidth_if_unknown, false, plans.size() > 1};
    for (const Address& to : theirs) routed.paths.push_back({std::nullopt, to.ip});
  }
  return plans;
}

}  // namespace halyard::btl::tcp
