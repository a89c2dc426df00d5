#include "transport/pml/network/network.h"

#include <algorithm>
#include <ctime>

#include "runtime/error.h"

namespace halyard::pml::network {
namespace {

const Param<bool> checksums{{
    .name = "pml_checksum",
    .help = "Check headers and payload that cross a network, and send again what arrives damaged. Long messages are "
            "then copied, without RDMA. It has to be the same on all ranks",
    .default_value = false,
    .level = 3,
}};

const Param<bool> failover{{
    .name = "pml_failover",
    .help = "Where several rails lead to a peer, keep copies of fragments until they are acknowledged, so that the job "
            "survives a rail's loss. It has to be the same on all ranks",
    .default_value = true,
    .level = 4,
}};

constexpr std::string_view modex_key = "pml";

/// Single bytes, so it crosses hosts as it is.
struct Card {
  Representation representation;
  bool checksums;
  bool fails_over;
};

std::optional<Card> card_of(Modex& modex, btl::PeerId peer) {
  const auto bytes = modex.get({modex.job().self.job, peer}, modex_key);
  return bytes && bytes->size() == sizeof(Card) ? std::optional(load<Card>(bytes->data())) : std::nullopt;
}

/// Cheap enough for every poll.
std::int64_t coarse_now_ms() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
  return now.tv_sec * 1000 + now.tv_nsec / 1'000'000;
}

}  // namespace

Network::Network(Modex& modex, std::vector<Transport> transports, Sinks sinks)
    : commons_{modex, checksums.get(), failover.get()}, transports_(std::move(transports)), sinks_(sinks) {
  modex.put(modex_key, bytes_of(Card{native_representation, commons_.checksums, commons_.fails_over}));
}

Route* Network::route_to(btl::PeerId peer) {
  if (const auto known = routes_.find(peer); known != routes_.end()) [[likely]]
    return &known->second;
  const std::optional<Card> card = card_of(commons_.modex, peer);
  if (!card) return nullptr;
  if (card->checksums != commons_.checksums || card->fails_over != commons_.fails_over) {
    throw Error("ranks {} and {} differ in {}", commons_.modex.job().self.rank, peer,
                card->checksums != commons_.checksums ? checksums.name() : failover.name())
        .note("give it to mpirun with --mca, so that all ranks have the same");
  }
  RailSet rails;
  for (const Transport& transport : transports_) rails.add(transport.name, transport.btl->rails_to(peer));
  if (rails.size() == 0) return nullptr;
  btl::Sink& sink = card->representation == native_representation ? sinks_.like : sinks_.unlike;
  Route& route = routes_.try_emplace(peer, commons_, peer, card->representation, std::move(rails), sink).first->second;
  if (is_leaving_) route.say_goodbye();
  return &route;
}

bool Network::on_fragment(btl::PeerId from, Bytes header, Bytes payload) {
  if (latest_ == nullptr || from != latest_peer_) {
    latest_ = route_to(from);
    latest_peer_ = from;
  }
  latest_->on_fragment(header, payload);
  return true;
}

void Network::on_rail_lost(btl::PeerId peer) {
  if (const auto known = routes_.find(peer); known != routes_.end()) known->second.on_rail_lost();
}

void Network::tick_if_due() {
  const std::int64_t now = coarse_now_ms();
  if (now < next_tick_ms_) return;
  // A little early, so that a sleep of one tick always ends in one.
  next_tick_ms_ = now + tick_ms * 9 / 10;
  for (auto& [peer, route] : routes_) route.tick();
}

bool Network::poll(bool is_spinning) {
  bool any = false;
  for (const Transport& transport : transports_) any |= transport.btl->poll(*this);
  // The clock is kept out of spin loops, and from between an arrival and its receive's return.
  if (any ? ++busy_polls_ % 16 == 0 : !is_spinning) tick_if_due();
  if (!commons_.due.empty()) {
    servicing_.swap(commons_.due);
    for (Route* const route : servicing_) any |= route->service();
    servicing_.clear();
  }
  idle_polls_ = std::exchange(commons_.has_traffic, false) || any ? 0 : std::min(idle_polls_ + 1, polls_while_warm);
  return any;
}

void Network::say_goodbye() {
  is_leaving_ = true;
  for (auto& [peer, route] : routes_) route.say_goodbye();
}

bool Network::may_close() const {
  return std::ranges::all_of(routes_, [](const auto& entry) { return entry.second.may_close(); });
}

}  // namespace halyard::pml::network
