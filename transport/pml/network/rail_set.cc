#include "transport/pml/network/rail_set.h"

#include <algorithm>
#include <climits>

#include "runtime/text.h"

namespace halyard::pml::network {
namespace {

using State = btl::Rail::State;

const Param<int> failover_after{{
    .name = "pml_failover_after_ms",
    .help =
        "Milliseconds for which a peer's host may fail to answer on one rail, while another is up, before that rail "
        "is given up",
    .default_value = 2000,
    .range = {1000, 2'000'000'000},
    .level = 5,
    .scope = Scope::local,
}};

const Param<int> give_up_after{{
    .name = "pml_give_up_after_ms",
    .help = "Milliseconds for which a peer's host may fail to answer on the last rail before the job ends. A peer that "
            "is merely busy does not count",
    .default_value = 30'000,
    .range = {100, 2'000'000'000},
    .level = 4,
    .scope = Scope::local,
}};

constexpr int inspections_per_tier = 3;
// Longer than a dead rail takes to fall silent once it is sent something.
constexpr int inspections_to_trust = 10;

constexpr RailMask bit(int index) { return static_cast<RailMask>(1U << index); }

}  // namespace

void RailSet::add(std::string_view transport, const std::vector<btl::Rail*>& rails) {
  const int tier = 2 * size();
  for (btl::Rail* const rail : rails)
    members_.push_back(
        {rail, transport, tier + (rail->description().is_spare ? 1 : 0), rail->description().holds_fragments});
}

bool RailSet::is_flushed() const {
  return std::ranges::all_of(members_, [](const Member& member) { return member.rail->is_flushed(); });
}

RailMask RailSet::in_state(State state) const {
  RailMask rails = 0;
  for (int index = 0; index < size(); ++index) {
    if (members_[index].rail->state() == state) rails |= bit(index);
  }
  return rails;
}

RailMask RailSet::in_use() {
  RailMask rails = 0;
  int best_tier = INT_MAX;
  for (int index = 0; index < size(); ++index) {
    Member& member = members_[index];
    if (member.tier > best_tier || !is_up(index)) continue;
    member.was_up = true;
    if (std::exchange(best_tier, member.tier) != member.tier) rails = 0;
    rails |= bit(index);
  }
  return rails;
}

std::optional<int> RailSet::find_nearest() {
  const auto merit = [&](int index) {
    const btl::Rail::Description& description = members_[index].rail->description();
    return std::pair(description.is_near, description.bandwidth);
  };
  std::optional<int> best;
  for_each_rail(in_use(), [&](int index) {
    if (!best || merit(index) > merit(*best)) best = index;
  });
  if (in_state(State::connecting) == 0) nearest_ = best;
  return best;
}

std::optional<int> RailSet::spread(std::size_t bytes, FunctionRef<bool(int)> try_send) {
  for (RailMask untried = in_use(); untried != 0;) {
    int idlest = std::countr_zero(untried);
    for_each_rail(untried, [&](int index) {
      if (members_[index].load < members_[idlest].load) idlest = index;
    });
    if (try_send(idlest)) {
      members_[idlest].load += static_cast<double>(bytes) / members_[idlest].rail->description().bandwidth;
      return idlest;
    }
    untried &= ~bit(idlest);
  }
  return std::nullopt;
}

Sent RailSet::sent_by(std::string_view transport) const {
  Sent total;
  for (const Member& member : members_) {
    if (member.transport == transport) total += member.sent;
  }
  return total;
}

void RailSet::open_tier(int tier) {
  for (const Member& member : members_) {
    if (member.tier == tier) member.rail->open();
  }
}

void RailSet::open_best_tier() {
  int best = INT_MAX;
  for (const Member& member : members_) {
    if (member.rail->state() != State::lost) best = std::min(best, member.tier);
  }
  open_tier(best);
}

void RailSet::open_another_tier() {
  int best = INT_MAX;
  for (const Member& member : members_) {
    if (member.rail->state() == State::idle) best = std::min(best, member.tier);
  }
  open_tier(best);
}

RailMask RailSet::close(RailMask rails, std::string_view why) {
  RailMask closed = 0;
  for (int index = 0; index < size(); ++index) {
    Member& member = members_[index];
    const State state = member.rail->state();
    if (is_lost(index) || (state != State::lost && (rails & bit(index)) == 0)) continue;
    member.was_up |= state == State::up;
    member.trouble = state == State::lost ? member.rail->trouble() : std::string(why);
    // First, as closing may fail transfers, and what they send has to name this rail.
    lost_ |= bit(index);
    closed |= bit(index);
    forget_nearest();
    member.rail->close();
  }
  return closed;
}

// An idle rail is never silent, dead or not. So one is given up for another only when that other has been sent
// something for a while, and has answered. That also keeps the two sides from each giving up a different one.
RailSet::Verdict RailSet::inspect() {
  constexpr std::int64_t ns_per_ms = 1'000'000;
  forget_nearest();
  RailMask answering = 0;
  RailMask doubtful = 0;
  RailMask silent = 0;
  RailMask hopeless = 0;
  for (int index = 0; index < size(); ++index) {
    if (!is_up(index)) continue;
    const std::int64_t silence = members_[index].rail->silence_ns();
    (silence == 0 ? answering : doubtful) |= bit(index);
    if (silence >= failover_after.get() * ns_per_ms) silent |= bit(index);
    if (silence >= give_up_after.get() * ns_per_ms) hopeless |= bit(index);
  }
  if (in_use() != 0 && answering != 0) {
    inspections_without_rail_ = 0;
  } else if (++inspections_without_rail_ % inspections_per_tier == 0) {
    open_another_tier();
  }
  inspections_in_contrast_ = answering != 0 && doubtful != 0 ? inspections_in_contrast_ + 1 : 0;
  if (inspections_in_contrast_ > inspections_to_trust) hopeless |= silent;
  return {.to_close = hopeless, .to_probe = doubtful != 0 ? answering : RailMask{0}};
}

std::string RailSet::describe(int index) const {
  const Member& member = members_[index];
  const btl::Rail::Description& description = member.rail->description();
  return format("{} {} to {}: {}", member.transport, description.local_device, description.remote_device,
                member.trouble);
}

}  // namespace halyard::pml::network
