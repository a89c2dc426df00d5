#include "transport/pml/sender.h"

#include <algorithm>
#include <cmath>

#include "transport/layout/sketch.h"
#include "transport/pml/credit.h"
#include "transport/pml/engine.h"
#include "transport/pml/pml.h"
#include "transport/pml/rendezvous.h"

namespace halyard::pml {
namespace {

using wire::Kind;

// What one more fragment costs, and what a byte costs to pack, both in bytes of a plain copy.
constexpr float cost_of_a_fragment = 3800;
constexpr std::size_t cost_of_packing = 4;
constexpr std::size_t stays_in_cache = 128 * KiB;

bool try_fragment(Peer& peer, Bytes header, const btl::Payload& payload) {
  btl::Order order = btl::Order::none;
  return peer.endpoint().try_send(header, payload, order);
}

std::size_t copy_cost(const layout::Buffer& message) {
  return message.size * (message.is_contiguous() ? 1 : cost_of_packing);
}

bool is_one_fragment(const Peer& peer, const layout::Buffer& message) {
  return copy_cost(message) <= peer.limits.pipeline_from;
}

/// More fragments overlap the two sides' copies better, but each has a fixed cost. The sum of the two losses is least
/// when their number grows as the square root of the size.
std::size_t fragment_size(const Peer& peer, const layout::Buffer& message) {
  if (is_one_fragment(peer, message)) return peer.limits.pipeline_from;
  if (peer.route != nullptr) return std::min(peer.limits.fragment, message.is_contiguous() ? SIZE_MAX : stays_in_cache);
  if (peer.traffic.peer_is_busy()) return peer.limits.fragment;
  const auto fragments =
      static_cast<std::uint32_t>(std::lround(std::sqrt(static_cast<float>(copy_cost(message)) / cost_of_a_fragment)));
  return std::min(round_up(message.size / std::max(fragments, 1U) + 1, cache_line), peer.limits.fragment);
}

void finish_part(Send& send) {
  if (--send.unfinished != 0) return;
  if (send.region.address != 0) peer_of(send.to.peer).endpoint().remote_memory()->withdraw(send.region);
  send.finish();
}

void note_backlog(Peer& peer) {
  if (!peer.backlog.empty()) engine->note_backlog(peer);
}

bool is_flushed(const Peer& peer) {
  return peer.route == nullptr || (peer.backlog.controls.empty() && peer.route->is_flushed());
}

/// For a part that ends with a fragment.
void finish_part_once_flushed(Peer& peer, Send& send) {
  if (is_flushed(peer)) return finish_part(send);
  peer.backlog.flushing.push_back(&send);
  note_backlog(peer);
}

void count_message(Peer& peer, std::size_t size) {
  peer.route != nullptr ? peer.route->rails().count_message(size) : peer.sent += {1, size};
}

bool try_whole(Peer& peer, const Address& to, const layout::Buffer& buffer, bool may_wait = false) {
  if (!try_fragment(peer, bytes_of(to.envelope(Kind::whole)), {&buffer, 0, buffer.size, may_wait})) return false;
  peer.spend_credit(buffer.size);
  return true;
}

btl::Region region_of(Peer& peer, const layout::Buffer& buffer) {
  btl::RemoteMemory* const memory = peer.endpoint().remote_memory();
  if (memory == nullptr || !buffer.is_contiguous() || (peer.route != nullptr && !peer.route->can_get())) return {};
  return memory->expose({buffer.base, buffer.size});
}

/// Chooses the protocol, as late as possible, and sends the first fragment.
bool try_begin(Peer& peer, Send& send) {
  const std::size_t size = send.buffer.size;
  if (peer.credit <= 0 && !peer.credit_is_withheld) return false;
  if (job_is_mixed && !peer.sketches.try_announce(peer, send.sketch)) return false;

  wire::Begin begin{send.to.envelope(Kind::begin), size, static_cast<std::uint32_t>(size), peer.traffic.received()};
  const bool is_eager = size < peer.eager_bound && peer.credit > 0;
  if (!is_eager || send.when == Completion::matched) begin.send = wire::token_of(send);
  // A queued cancel names an earlier send by an address that this one may have now, so it has to go first.
  if (begin.send != 0 && !peer.backlog.controls.empty()) return false;
  if (!is_eager) {
    if (send.region.address == 0) send.region = region_of(peer, send.buffer);
    begin.region = send.region;
    begin.is_contiguous = send.buffer.is_contiguous();
    const bool head_helps = begin.region.address == 0 || !peer.wants_no_head;
    begin.head = head_helps && peer.credit > 0 ? std::min(size, peer.limits.rendezvous_head) : 0;
  }

  send.fragment = fragment_size(peer, send.buffer);
  // A rendezvous sends its envelope ahead, so that the reply comes back while the head is being written.
  const std::size_t first = is_eager ? std::min(size, send.fragment) : 0;
  if (begin.send == 0 && is_one_fragment(peer, send.buffer) && !job_is_mixed) {
    if (!try_whole(peer, send.to, send.buffer, send.departure == Departure::by_next_poll)) return false;
  } else {
    if (!try_fragment(peer, begin.bytes(), {&send.buffer, 0, first})) return false;
    peer.traffic.note_begun();
    peer.spend_credit(begin.head);
  }
  count_message(peer, size);
  send.has_begun = true;
  send.head = begin.head;
  send.head_sent = first;
  send.unfinished = begin.send != 0 ? 2 : 1;
  return true;
}

void ask_to_cancel(Peer& peer, Send& send) {
  send_control(peer, wire::Cancel{send.to.envelope(Kind::cancel), wire::token_of(send)});
}

/// Whether all of the head has gone.
bool push_head(Peer& peer, Send& send, bool& moved) {
  if (!send.has_begun) {
    if (!try_begin(peer, send)) return false;
    moved = true;
  }
  while (send.head_sent < send.head) {
    const std::size_t size = std::min(send.head - send.head_sent, send.fragment);
    if (!try_fragment(peer, bytes_of(wire::More{}), {&send.buffer, send.head_sent, size})) return false;
    send.head_sent += size;
    moved = true;
  }
  if (!is_one_fragment(peer, send.buffer)) peer.traffic.note_head_sent();
  return true;
}

bool push_controls(Peer& peer, bool& moved) {
  for (auto& controls = peer.backlog.controls; !controls.empty(); controls.pop_front()) {
    Backlog::Control& control = controls.front();
    if (!peer.endpoint().try_send({control.header.data(), control.size}, {}, control.after)) return false;
    moved = true;
  }
  return true;
}

void push_messages(Peer& peer, bool& moved) {
  auto& messages = peer.backlog.messages;
  for (Send* send = messages.front(); send != nullptr && push_head(peer, *send, moved); send = messages.front()) {
    messages.remove(*send);
    if (send->is_cancelling && send->unfinished > 1) ask_to_cancel(peer, *send);
    finish_part_once_flushed(peer, *send);
  }
  peer.update_shortcut();
}

/// One fragment a turn, so that what comes in meanwhile is taken while it is still in the cache.
void push_range(Peer& peer, bool& moved) {
  if (peer.backlog.ranges.empty()) return;
  Backlog::Range& range = peer.backlog.ranges.front();
  const std::size_t size = std::min(range.end - range.offset, range.send->fragment);
  const wire::Piece piece{.kind = Kind::data, .receive = range.receive, .offset = range.offset, .size = size};
  if (!try_fragment(peer, bytes_of(piece), {&range.send->buffer, range.offset, size})) return;
  moved = true;
  range.offset += size;
  if (range.offset < range.end) return;
  finish_part_once_flushed(peer, *range.send);
  peer.backlog.ranges.pop_front();
}

void finish_flushed(Peer& peer, bool& moved) {
  if (peer.backlog.flushing.empty() || !is_flushed(peer)) return;
  for (Send* const send : peer.backlog.flushing) finish_part(*send);
  peer.backlog.flushing.clear();
  moved = true;
}

void queue_range(Peer& peer, const wire::Reply& reply) {
  Send& send = wire::from_token<Send>(reply.send);
  peer.backlog.ranges.push_back({&send, reply.receive, reply.offset, reply.end});
  note_backlog(peer);
}

/// Writes a range straight into the receiver's buffer, and then deletes itself.
class Put final : public btl::Transfer {
 public:
  Put(Peer& peer, const wire::Reply& reply) : peer_(peer), reply_(reply) {}

  void start() {
    const Bytes local(wire::from_token<Send>(reply_.send).buffer.base + reply_.offset, reply_.end - reply_.offset);
    const std::size_t offset = reply_.method == wire::Method::put ? 0 : reply_.offset;
    network::Route* const route = peer_.route;
    if (route != nullptr && !route->rails().is_up(reply_.rail)) return on_done(false, btl::Order::none);
    btl::RemoteMemory* const memory =
        route != nullptr ? route->memory_of(reply_.rail) : peer_.endpoint().remote_memory();
    memory->put(local, reply_.region, offset, btl::Order::none, *this);
  }

  void on_done(bool succeeded, btl::Order order) override {
    const std::unique_ptr<Put> self(this);
    if (succeeded) {
      // Behind the put, or the receive could complete before its bytes have landed.
      answer(Kind::put_done, peer_.route != nullptr ? network::Route::order_on(reply_.rail, order) : order);
      finish_part_once_flushed(peer_, wire::from_token<Send>(reply_.send));
    } else {
      if (peer_.route != nullptr) answer(Kind::put_failed, btl::Order::none);
      queue_range(peer_, reply_);
    }
  }

 private:
  void answer(Kind kind, btl::Order after) {
    send_control(
        peer_,
        wire::Piece{
            .kind = kind, .receive = reply_.receive, .offset = reply_.offset, .size = reply_.end - reply_.offset},
        after);
  }

  Peer& peer_;
  wire::Reply reply_;
};

}  // namespace

void send_control(Peer& peer, Bytes header, btl::Order after) {
  if (btl::Order order = after; peer.backlog.controls.empty() && peer.endpoint().try_send(header, {}, order)) return;
  Backlog::Control& control = peer.backlog.controls.emplace_back(Backlog::Control{{}, header.size(), after});
  std::copy(header.begin(), header.end(), control.header.begin());
  note_backlog(peer);
}

bool push_backlog(Peer& peer) {
  bool moved = false;
  if (push_controls(peer, moved)) {
    push_messages(peer, moved);
    push_range(peer, moved);
    finish_flushed(peer, moved);
  }
  return moved;
}

[[gnu::flatten]] bool try_send_eagerly(const Address& to, const layout::Buffer& buffer) {
  Peer& peer = peer_of(to.peer);
  if (job_is_mixed || buffer.size >= peer.eager_bound || !is_one_fragment(peer, buffer) || peer.credit <= 0 ||
      !peer.backlog.messages.empty())
    return false;
  // Only a request could wait for what a rail holds back.
  if ((peer.route != nullptr && !peer.route->sends_at_once()) || !try_whole(peer, to, buffer)) return false;
  count_message(peer, buffer.size);
  return true;
}

void start_send(Send& send, const Address& to, const layout::Buffer& buffer, Completion when, Departure departure) {
  Peer& peer = peer_of(to.peer);
  peer.endpoint();  // Its limits choose the protocol.
  send.reset();
  send.to = to;
  send.buffer = buffer;
  send.when = when;
  send.departure = departure;
  send.region = {};
  if (job_is_mixed) send.sketch = layout::Sketch::of(buffer);
  send.has_begun = false;
  send.is_cancelling = false;
  // A process that only sends has no other occasion to notice that credit has come back.
  if (peer.credit <= 0) engine->poll_transports_until([&] { return peer.credit > 0; });

  if (bool moved = false; peer.backlog.messages.empty() && push_head(peer, send, moved))
    return finish_part_once_flushed(peer, send);
  peer.backlog.messages.push_back(send);
  peer.update_shortcut();
  note_backlog(peer);
}

void cancel(Send& send) {
  if (send.done || std::exchange(send.is_cancelling, true)) return;
  Peer& peer = peer_of(send.to.peer);
  if (!send.has_begun) {
    peer.backlog.messages.remove(send);
    peer.update_shortcut();
    send.cancelled = true;
    send.unfinished = 1;
    finish_part(send);
  } else if (send.head_sent == send.head) {
    ask_to_cancel(peer, send);
  }
}

void on_cancelled(const wire::Cancel& answer) {
  Send& send = wire::from_token<Send>(answer.send);
  send.cancelled = true;
  finish_part(send);
}

void on_reply(Peer& peer, const wire::Reply& reply) {
  Send& send = wire::from_token<Send>(reply.send);
  if (reply.message_class != 0) {
    peer.wants_no_head = reply.method != wire::Method::pipeline;
    Rendezvous::with(peer).note_peers_choice(reply);
  }
  if (reply.offset < reply.end) {
    ++send.unfinished;
    reply.region.address != 0 ? (new Put(peer, reply))->start() : queue_range(peer, reply);
  }
  if (reply.is_last) finish_part(send);
}

}  // namespace halyard::pml
