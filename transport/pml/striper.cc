#include "transport/pml/striper.h"

#include <algorithm>

#include "transport/pml/receiver.h"
#include "transport/pml/sender.h"

namespace halyard::pml {
namespace {

using network::for_each_rail;

constexpr std::size_t smallest_chunk = 64 * KiB;
constexpr std::size_t largest_chunk = 1 * MiB;
constexpr std::size_t window_per_rail = 3 * MiB;
constexpr std::size_t most_chunks = 64;

}  // namespace

Striper::Striper(Peer& peer, network::Route& route) : peer_(peer), route_(route) {
  for (int rail = 0; rail < route.rails().size(); ++rail) {
    const double rate = route.rails()[rail].rail->description().bandwidth / 8000;
    gauges_.push_back({rate, rate});
  }
}

void Striper::add(Receive& receive, const wire::Begin& begin) {
  unasked_.push_back({&receive, begin.send, begin.head, receive.outcome.received});
  ask_for_more();
}

void Striper::ask_for_more() {
  while (!unasked_.empty() && chunks_.size() < most_chunks) {
    const auto body = unasked_.begin();
    const network::RailMask rails = route_.rails().in_use();
    const std::optional<Assignment> assignment = rails != 0 ? assign(rails, body->end - body->next) : std::nullopt;
    if (rails != 0 && !assignment) return;
    ask(body, assignment);
  }
}

/// Aims at all rails finishing together. Nothing if the rails that should take more have enough to do for now.
std::optional<Striper::Assignment> Striper::assign(network::RailMask rails, std::size_t rest) {
  auto bytes = static_cast<double>(rest);
  double rate = 0;
  for_each_rail(rails, [&](int rail) {
    bytes += static_cast<double>(gauges_[rail].awaited);
    rate += gauges_[rail].rate;
  });

  std::optional<Assignment> best;
  bool any_share = false;
  int quickest = std::countr_zero(rails);
  for_each_rail(rails, [&](int rail) {
    Gauge& gauge = gauges_[rail];
    if (gauge.time_for(rest) < gauges_[quickest].time_for(rest)) quickest = rail;
    const double share = bytes * gauge.rate / rate - static_cast<double>(gauge.awaited);
    if (share < smallest_chunk) {
      // What made a rail look slow may pass, and only use can tell.
      if (gauge.awaited == 0 && gauge.rate < gauge.nominal_rate && rest >= 2 * smallest_chunk) gauge.rate *= 1.02;
      return;
    }
    any_share = true;
    if (gauge.awaited < window_per_rail && (!best || gauge.time_for(0) < gauges_[best->rail].time_for(0))) {
      best = {rail, round_up(static_cast<std::size_t>(share), 4 * KiB)};
    }
  });
  if (!any_share && gauges_[quickest].awaited < window_per_rail) best = {quickest, rest};
  if (best) {
    best->size = std::min(best->size, largest_chunk);
    if (rest < best->size + smallest_chunk) best->size = rest;
  }
  return best;
}

/// Where no memory can be exposed, the rest comes in fragments.
void Striper::ask(std::list<Body>::iterator body, const std::optional<Assignment>& assignment) {
  wire::Reply reply{
      .send = body->send, .receive = wire::token_of(*body->receive), .offset = body->next, .end = body->end};
  if (btl::RemoteMemory* const memory = assignment ? route_.memory_of(assignment->rail) : nullptr) {
    reply.region = memory->expose_for_put({body->receive->buffer.base + body->next, assignment->size});
  }
  if (reply.region.address != 0) {
    reply.method = wire::Method::put;
    reply.rail = static_cast<std::uint8_t>(assignment->rail);
    reply.end = reply.offset + assignment->size;
    chunks_.push_back({body, body->next, assignment->size, assignment->rail, reply.region, now_ns()});
    gauges_[assignment->rail].awaited += assignment->size;
    ++body->unanswered;
    ++body->receive->missing;  // For the answer, which fragments that replace the put may overtake.
  }
  body->next = reply.end;
  reply.is_last = body->next == body->end && !route_.may_repeat();
  send_control(peer_, reply);
  if (body->next < body->end) return;
  asked_.splice(asked_.end(), unasked_, body);
  release_if_done(body);
}

void Striper::release_if_done(std::list<Body>::iterator body) {
  if (body->next < body->end || body->unanswered != 0) return;
  if (route_.may_repeat()) send_control(peer_, wire::Reply{.send = body->send});
  asked_.erase(body);
}

void Striper::on_answer(const wire::Piece& answer) {
  const auto found = std::ranges::find_if(chunks_, [&](const Chunk& chunk) {
    return wire::token_of(*chunk.body->receive) == answer.receive && chunk.offset == answer.offset;
  });
  const Chunk chunk = *found;
  chunks_.erase(found);
  route_.memory_of(chunk.rail)->withdraw(chunk.region);
  gauges_[chunk.rail].awaited -= chunk.size;

  // A `put_done` vouches for the bytes only if it came behind them, on their rail. With that rail lost, it may not
  // have.
  const bool was_put = answer.kind == wire::Kind::put_done;
  const bool has_landed = was_put && !route_.rails().is_lost(chunk.rail);
  if (has_landed) {
    measure(chunk);
  } else if (was_put) {
    send_control(peer_, wire::Reply{.is_last = false,
                                    .send = chunk.body->send,
                                    .receive = answer.receive,
                                    .offset = chunk.offset,
                                    .end = chunk.offset + chunk.size});
  }
  Receive& receive = *chunk.body->receive;
  --chunk.body->unanswered;
  release_if_done(chunk.body);
  note_landed(peer_, receive, has_landed ? chunk.size + 1 : 1);
  ask_for_more();
}

/// It averages time per byte, not rates, so that two chunks noticed in one poll do not look infinitely fast.
void Striper::measure(const Chunk& chunk) {
  Gauge& gauge = gauges_[chunk.rail];
  const std::int64_t began = std::max(chunk.asked_ns, gauge.last_landing_ns);
  gauge.last_landing_ns = now_ns();
  const auto size = static_cast<double>(chunk.size);
  const double weight = size / (size + 4 * largest_chunk);
  gauge.rate = 1 / ((1 - weight) / gauge.rate + weight * static_cast<double>(gauge.last_landing_ns - began) / size);
}

}  // namespace halyard::pml
