#include "transport/pml/network/route.h"

#include <unistd.h>

#include <algorithm>

#include "runtime/error.h"
#include "runtime/words.h"
#include "transport/pml/wire.h"

namespace halyard::pml::network {
namespace {

// Of kept fragments: how much a sender may have, and at how much the receiver speaks up, at once or at a tick.
constexpr std::size_t window = 4 * MiB;
constexpr std::size_t acknowledge_at_once = 256 * KiB;
constexpr std::size_t acknowledge_at_tick = 8 * KiB;

// An eager message is neither striped nor, if it has to be kept, spared a copy.
constexpr std::size_t largest_kept = 128 * KiB;

constexpr int most_damage_in_a_row = 100;
constexpr int ticks_per_probe = 50;

static_assert(sizeof(LinkHeader) + btl::max_header_size + sizeof(Checksum) <= btl::max_rail_header_size);

}  // namespace

Route::Route(Commons& commons, btl::PeerId peer, Representation representation, RailSet rails, btl::Sink& sink)
    : commons_(commons),
      peer_(peer),
      representation_(representation),
      rails_(std::move(rails)),
      sink_(sink),
      keeps_(commons.checksums || (commons.fails_over && rails_.size() > 1)) {
  if (rails_.size() == 1 || rails_[1].tier > rails_[0].tier) lone_rail_ = 0;
  rails_.open_best_tier();
}

/// A fragment may be sent again on any rail.
btl::Limits Route::limits() const {
  btl::Limits limits = rails_[0].rail->limits();
  for (int rail = 1; rail < rails_.size(); ++rail) {
    limits.fragment = std::min(limits.fragment, rails_[rail].rail->limits().fragment);
  }
  if (keeps_) {
    limits.eager = std::min(limits.eager, largest_kept);
    limits.fragment = std::min(limits.fragment, largest_kept);
  }
  return limits;
}

btl::RemoteMemory* Route::memory_of(int rail) const {
  return commons_.checksums ? nullptr : rails_[rail].rail->remote_memory();
}

btl::Order Route::order_on(int rail, btl::Order order) { return btl::Order((rail + 1) << 8 | static_cast<int>(order)); }

// Sending

[[gnu::flatten]] bool Route::try_send(Bytes header, const btl::Payload& payload, btl::Order& order) {
  if (has_left_) return true;
  if (is_transmitting_) return false;
  if (rails_.all_lost()) [[unlikely]] {
    is_needed_ = true;
    make_due();
    return false;
  }
  commons_.has_traffic = true;
  const Stream stream = !header.empty() && wire::needs_no_order(load<wire::Kind>(header.data())) ? bulk : ordered;
  Outbox& outbox = outboxes_[stream];
  if (outbox.has_unsent() || outbox.weight() >= window) return false;

  // The copy is made while the fragment travels, unless that would mean packing it twice.
  std::optional<Copy> packed;
  if (keeps_ && payload.size != 0 && !payload.buffer->is_contiguous()) packed.emplace(header, payload);
  const layout::Buffer packed_bytes = packed ? packed->payload_buffer() : layout::Buffer();
  const std::uint8_t flags = keeps_ ? LinkHeader::is_kept : 0;
  const int rail = transmit({flags, stream, 0, static_cast<std::uint32_t>(outbox.next_number()), {}}, header,
                            packed ? btl::Payload{&packed_bytes, 0, payload.size, payload.may_wait} : payload, order);
  if (rail == Outbox::unsent) return false;
  keeps_ ? outbox.keep({packed ? std::move(*packed) : Copy(header, payload), order, rail}) : outbox.count_sent();
  return true;
}

/// Completes `link`, and returns the rail that took the fragment.
int Route::transmit(LinkHeader link, Bytes header, const btl::Payload& payload, btl::Order after) {
  link.flags |= owed_flags_;
  // A put can fail before its rail's loss is reported. What replaces it must name that rail all the same.
  link.lost_rails = rails_.lost() | (link.stream == bulk ? rails_.in_state(btl::Rail::State::lost) : 0);
  for (const Stream stream : streams)
    link.acknowledged[stream] = static_cast<std::uint32_t>(inboxes_[stream].expected());

  std::array<std::byte, btl::max_rail_header_size> storage;
  store(storage.data(), link);
  copy_few(&storage[sizeof link], header.data(), header.size());
  Bytes headers(storage.data(), sizeof link + header.size());
  if (commons_.checksums) {
    // All fragments are kept, and so packed already.
    const Bytes bytes = payload.size != 0 ? Bytes(payload.buffer->base + payload.offset, payload.size) : Bytes();
    store(&storage[headers.size()], Checksum(checksum_of(headers, bytes)));
    headers = {storage.data(), headers.size() + sizeof(Checksum)};
  }

  const auto try_on = [&](int rail, btl::Order order = btl::Order::none) {
    is_transmitting_ = true;
    const bool has_taken = rails_[rail].rail->try_send(headers, payload, order);
    is_transmitting_ = false;
    return has_taken;
  };
  std::optional<int> rail = (static_cast<int>(after) >> 8) - 1;
  if (*rail >= 0 && !rails_.is_lost(*rail)) {
    if (!try_on(*rail, btl::Order(static_cast<int>(after) & 0xff))) rail.reset();
  } else if (link.stream == bulk || (link.flags & LinkHeader::is_bare) != 0) {
    rail = rails_.spread(payload.size + headers.size(), try_on);
  } else {
    rail = rails_.nearest();
    if (rail && !try_on(*rail)) {
      rail.reset();
      rails_.forget_nearest();
    }
  }
  if (!rail) return Outbox::unsent;
  owes_news_ = false;
  owed_flags_ = 0;
  unacknowledged_ = 0;
  return *rail;
}

bool Route::send_repeats() {
  bool moved = false;
  for (const Stream stream : streams) {
    moved |= outboxes_[stream].send_unsent([&](std::uint64_t number, const Outbox::Kept& kept) {
      const layout::Buffer payload = kept.fragment.payload_buffer();
      return transmit({LinkHeader::is_kept | LinkHeader::wants_ack, stream, 0, static_cast<std::uint32_t>(number), {}},
                      kept.fragment.header(), {&payload, 0, payload.size}, kept.after);
    });
  }
  return moved;
}

[[gnu::noinline]] void Route::make_due() {
  if (!std::exchange(is_due_, true)) commons_.due.push_back(this);
}

void Route::owe(std::uint8_t flags) {
  owes_news_ = true;
  owed_flags_ |= flags;
  make_due();
}

/// On the rail that `after` names, or on any.
bool Route::send_news(btl::Order after) {
  return transmit({LinkHeader::is_bare, ordered, 0, 0, {}}, {}, {}, after) != Outbox::unsent;
}

void Route::send_news_on(RailMask rails) {
  for_each_rail(rails, [&](int rail) { send_news(order_on(rail, btl::Order::none)); });
}

bool Route::service() {
  is_due_ = false;
  if (rails_.all_lost()) {
    if (is_needed_ && goodbye_ == Goodbye::no) throw_lost(rails_.lost());
    return false;
  }
  bool moved = !has_left_ && send_repeats();
  // It is an empty fragment.
  if (btl::Order order = btl::Order::none; goodbye_ == Goodbye::owed && try_send({}, {}, order))
    goodbye_ = Goodbye::said;
  // The answer to a goodbye may be the last word, and an idle rail may be dead.
  if (owes_news_ && has_left_) send_news_on(rails_.in_state(btl::Rail::State::up));
  if (owes_news_) moved |= send_news(btl::Order::none);
  if (owes_news_ || goodbye_ == Goodbye::owed || (has_unsent() && !has_left_)) make_due();
  return moved;
}

// Receiving

[[gnu::flatten]] void Route::on_fragment(Bytes headers, Bytes payload) {
  if (commons_.checksums) {
    if (headers.size() < sizeof(LinkHeader) + sizeof(Checksum)) return on_damage();
    const std::uint64_t claimed = load<Checksum>(headers.last(sizeof(Checksum)).data());
    headers = headers.first(headers.size() - sizeof(Checksum));
    if (claimed != checksum_of(headers, payload)) return on_damage();
  }
  const auto link = load<LinkHeader>(headers.data());
  take_news(link);
  if ((link.flags & LinkHeader::is_bare) == 0) {
    if ((link.flags & LinkHeader::is_kept) != 0) unacknowledged_ += weight_of(payload.size());
    Inbox& inbox = inboxes_[link.stream];
    const std::uint64_t expected = inbox.expected();
    const auto pass_on = [this](Bytes header, Bytes bytes) { deliver(header, bytes); };
    if (inbox.accept(link.sequence, headers.subspan(sizeof link), payload, link.stream == ordered, pass_on)) {
      // What lay beyond a gap has been reported already, to no effect.
      if (inbox.expected() > expected + 1) unacknowledged_ += acknowledge_at_once;
      damage_in_a_row_ = 0;
      // Repairs come one at a time, so each asks for the next.
      if (unrepaired_ > 0 && (link.flags & LinkHeader::wants_ack) != 0 && --unrepaired_ > 0)
        owe(LinkHeader::wants_repair);
    }
  }
  if ((link.flags & LinkHeader::wants_ack) != 0 || unacknowledged_ >= acknowledge_at_once) owe(0);
}

void Route::deliver(Bytes header, Bytes payload) {
  if (!header.empty()) [[likely]] {
    sink_.on_fragment(peer_, header, payload);
  } else {
    has_left_ = true;
    owe(0);
  }
}

void Route::take_news(const LinkHeader& link) {
  for (const Stream stream : streams) {
    if (outboxes_[stream].acknowledge(link.acknowledged[stream])) quiet_ticks_ = damage_in_a_row_ = 0;
  }
  if (link.lost_rails != 0) [[unlikely]] {
    if ((link.lost_rails & ~rails_.lost()) != 0) lose(link.lost_rails, "the peer has given it up");
    if (const RailMask survived = link.lost_rails & unreported_; survived != 0) warn_of(std::countr_zero(survived));
  }
  if ((link.flags & LinkHeader::wants_repair) != 0) [[unlikely]] {
    for (Outbox& outbox : outboxes_) outbox.repeat_oldest();
    make_due();
  }
}

// Failures

[[gnu::noinline]] void Route::on_damage() {
  if (has_left_) return;
  if (++damage_in_a_row_ == most_damage_in_a_row) {
    throw Error("data from rank {} to rank {} keeps arriving damaged: {} fragments in a row failed their checksums",
                peer_, commons_.modex.job().self.rank, damage_in_a_row_)
        .note("none of it was delivered; suspect the adapters, cables or memory of the two hosts");
  }
  ++unrepaired_;
  owe(LinkHeader::wants_repair);
}

[[gnu::noinline]] void Route::lose(RailMask rails, std::string_view why) {
  const RailMask closed = rails_.close(rails, why);
  if (closed == 0 || has_left_) return;
  if (rails_.all_lost()) {
    // A peer that has never heard from this process may have finished, with no goodbye. That matters only to a send.
    is_needed_ |= outboxes_[ordered].next_number() != 0 || inboxes_[ordered].expected() != 0;
    return make_due();
  }
  for_each_rail(closed, [&](int rail) {
    for (Outbox& outbox : outboxes_) outbox.repeat_those_on(rail);
    if (!rails_[rail].was_up || goodbye_ != Goodbye::no) return;
    if (!commons_.fails_over) throw_lost(closed);
    if (commons_.modex.job().self.rank < peer_) unreported_ |= 1U << rail;
  });
  rails_.open_best_tier();
  owe(LinkHeader::wants_ack);
}

/// Only once the peer has answered on another rail, since a peer that dies takes its rails one after the other.
[[gnu::noinline]] void Route::warn_of(int rail) {
  unreported_ = 0;
  if (std::exchange(commons_.has_warned, true)) return;
  const JobInfo& job = commons_.modex.job();
  commons_.modex.warn("rail",
                      format("rank {} on {} lost a rail to rank {} ({}); the traffic has moved to another, with "
                             "nothing lost",
                             job.self.rank, job.host_name, peer_, rails_.describe(rail)));
}

void Route::throw_lost(RailMask rails) const {
  // If the peer has died, the launcher is about to say so and end this rank, which must not get in first.
  ::sleep(1);
  bool was_connected = false;
  for_each_rail(rails, [&](int rail) { was_connected |= rails_[rail].was_up; });
  const JobInfo& job = commons_.modex.job();
  std::vector<std::string> lines;
  for_each_rail(rails, [&](int rail) { lines.push_back(rails_.describe(rail)); });
  if (!rails_.all_lost()) lines.emplace_back("there is another rail, but pml_failover is off");
  if (!was_connected)
    lines.push_back(
        format("check the routes and firewalls, or choose devices with btl_{}_if_include", rails_[0].transport));
  throw Error("rank {} on {} {} rank {}", job.self.rank, job.host_name,
              was_connected ? "has lost its connection to" : "cannot connect to", peer_)
      .note("{}", join(lines, "\n  "));
}

void Route::tick() {
  if (has_left_) return;
  const RailSet::Verdict verdict = rails_.inspect();
  lose(verdict.to_close, "the peer's host does not answer");
  send_news_on(verdict.to_probe);
  // A peer whose last message died with the last rail has finished, and will not say so.
  if (commons_.is_finishing && ++finishing_ticks_ % ticks_per_probe == 0) owe(0);
  if (unacknowledged_ >= acknowledge_at_tick) owe(0);
  // A peer that has closed its rails may be noticed only by sending to it.
  if (goodbye_ == Goodbye::said && !may_close()) owe(LinkHeader::wants_ack);
  // A request for repair can be damaged too. The peer may just be busy, so this is done ever less often.
  if (!commons_.checksums || (outboxes_[ordered].is_acknowledged() && outboxes_[bulk].is_acknowledged())) return;
  if (++quiet_ticks_ > 1 && std::has_single_bit(quiet_ticks_)) {
    for (Outbox& outbox : outboxes_) outbox.repeat_oldest();
    make_due();
  }
}

// Ending

void Route::say_goodbye() {
  if (has_left_) return;
  goodbye_ = Goodbye::owed;
  make_due();
}

bool Route::may_close() const {
  return has_left_ || rails_.all_lost() || (goodbye_ == Goodbye::said && outboxes_[ordered].is_acknowledged());
}

}  // namespace halyard::pml::network
