#include "launcher/mpirun/survey.h"

#include <algorithm>

#include "launcher/mpirun/planning.h"
#include "launcher/mpirun/report.h"
#include "launcher/tree/codec.h"
#include "runtime/error.h"
#include "runtime/interfaces.h"

namespace halyard::launcher {
namespace {

/// Which of the hosts is this one, by its name or else by one of its addresses. No name is looked up.
std::optional<std::size_t> find_own_host(const std::vector<rmaps::Host>& hosts) {
  auto own = std::ranges::find(hosts, true, &rmaps::Host::is_local);
  if (own == hosts.end()) {
    std::set<std::string> addresses;
    for (const Interface& interface : list_interfaces()) {
      for (const IpAddress& address : interface.addresses) addresses.insert(address.text());
    }
    own = std::ranges::find_if(hosts, [&](const rmaps::Host& host) { return addresses.contains(host.name); });
  }
  return own != hosts.end() ? std::optional(own - hosts.begin()) : std::nullopt;
}

}  // namespace

Survey::Survey(const Invocation& invocation)
    : invocation_(invocation),
      start_(invocation.prefix),
      request_(make_request(invocation, start_.granted())),
      sites_(request_.hosts.size()) {
  if (invocation.purpose == Invocation::Purpose::place_only) {
    for (Site& site : sites_) site.node = Tree::root;
  } else if (const std::optional<std::size_t> own = find_own_host(request_.hosts)) {
    sites_[*own].node = Tree::root;
  }
  try_placing();
}

Muster Survey::next_muster() {
  if (!is_concluded_ && wanted_.empty()) try_placing();
  if (is_concluded_) return {};
  if (start_.uses_srun() || host_of_node_.size() > 1) want_all_hosts();
  std::vector<int> order(wanted_.begin(), wanted_.end());
  wanted_.clear();
  if (start_.uses_srun()) std::ranges::sort(order, {}, [this](int host) { return request_.hosts[host].name; });
  std::vector<rmaps::Host> hosts;
  for (const int host : order) {
    sites_[host].node = static_cast<int>(host_of_node_.size());
    host_of_node_.push_back(host);
    hosts.push_back(request_.hosts[host]);
  }
  return start_.muster(hosts, request_.detail());
}

void Survey::learn(int node, Ready host) {
  if (node == Tree::root) return;
  Site& site = sites_[host_of_node_.at(node)];
  site.representation = host.representation;
  site.topology = &topologies_.try_emplace(encode({.message = host}), std::move(host.topology)).first->second;
}

void Survey::try_placing() {
  std::optional<rmaps::Placement> placement;
  try {
    placement = rmaps::place(request_, [this](const rmaps::Host& host) -> const Topology& {
      return topology_of(static_cast<int>(&host - request_.hosts.data()));
    });
  } catch (const Error&) {
    if (wanted_.empty()) throw;
    return;  // It may work on the hosts as they are.
  }
  // A host that was looked at and left empty is not needed, unless it was too small for a rank's threads: the real one
  // may not be.
  if (std::ranges::all_of(request_.apps, [](const rmaps::App& app) { return app.threads == 1; })) wanted_.clear();
  for (int host = 0; host < std::ssize(sites_); ++host) {
    if (placement->use[host].ranks > 0 && sites_[host].node == Tree::job) wanted_.insert(host);
  }
  if (wanted_.empty()) conclude(*placement);
}

const Topology& Survey::topology_of(int host) {
  if (sites_[host].topology != nullptr) return *sites_[host].topology;
  if (sites_[host].node == Tree::job) wanted_.insert(host);
  if (!own_topology_) own_topology_ = load_topology(request_.detail());
  return *own_topology_;
}

void Survey::want_all_hosts() {
  for (const rmaps::App& app : request_.apps) {
    for (const rmaps::Share share : app.shares) {
      if (sites_[share.host].node == Tree::job) wanted_.insert(share.host);
    }
  }
}

void Survey::conclude(const rmaps::Placement& placement) {
  is_concluded_ = true;
  display(invocation_.displays, placement);
  if (invocation_.purpose == Invocation::Purpose::place_only) return;
  std::vector<int> node_of_host;
  node_of_host.reserve(sites_.size());
  for (const Site& site : sites_) node_of_host.push_back(site.node);
  plan_ = make_plan(invocation_, placement, node_of_host);
  const Representation first = sites_[placement.ranks[0].host].representation;
  plan_.job.hosts_are_alike = std::ranges::all_of(
      placement.ranks, [&](const rmaps::Rank& rank) { return sites_[rank.host].representation == first; });
  if (!invocation_.job.quiet) advise_on_crowding(static_cast<int>(plan_.shares[Tree::root].ranks.size()));
}

}  // namespace halyard::launcher
