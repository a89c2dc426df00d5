#include "transport/pml/receiver.h"

#include <algorithm>

#include "transport/pml/credit.h"
#include "transport/pml/engine.h"
#include "transport/pml/rendezvous.h"
#include "transport/pml/sender.h"

namespace halyard::pml {

/// A message that came before its receive. Room for its head follows it.
struct Message : Unexpected {
  PeerId from;
  wire::Begin begin;
  SharedSketch sketch;

  std::byte* head() { return reinterpret_cast<std::byte*>(this + 1); }
};

namespace {

using wire::Kind;

/// Stores what fits of a message's bytes from `offset` on.
[[gnu::always_inline]] inline void deposit(Receive& receive, std::size_t offset, Bytes payload) {
  const layout::Buffer& buffer = receive.buffer;
  if (offset >= buffer.size) return;
  const std::size_t size = std::min(payload.size(), buffer.size - offset);
  if (!buffer.is_contiguous()) {
    layout::unpack(payload.first(size), buffer, offset);
  } else if (size <= cache_line) {
    copy_few(buffer.base + offset, payload.data(), size);
  } else {
    std::memcpy(buffer.base + offset, payload.data(), size);
  }
}

void note_matched(Receive& receive, const wire::Envelope& envelope, std::size_t size) {
  receive.posted_in = nullptr;
  receive.outcome = {envelope.source, envelope.tag, std::min(size, receive.buffer.size), size};
}

/// Starts receiving a message, of whose head `arrived` is here already.
void accept(Peer& peer, Receive& receive, const wire::Begin& begin, Bytes arrived) {
  note_matched(receive, begin.envelope, begin.size);
  // All of the head comes, however little fits. One more keeps the receive from finishing before this call is through.
  receive.missing = std::max<std::size_t>(begin.head, receive.outcome.received) + 1;
  receive.is_rendezvous = receive.outcome.received > begin.head;
  if (arrived.size() < begin.head) peer.arrival = {&receive, nullptr, arrived.size(), begin.head};
  if (receive.is_rendezvous) {
    Rendezvous::with(peer).add(receive, begin);
  } else if (begin.send != 0) {
    send_control(peer, wire::Reply{.send = begin.send});
  }
  deposit(receive, 0, arrived);
  note_landed(peer, receive, arrived.size() + 1);
}

Message& keep(Peer& peer, const wire::Begin& begin, Bytes arrived) {
  auto& message = *new (::operator new(sizeof(Message) + begin.head)) Message;
  message.source = begin.envelope.source;
  message.tag = begin.envelope.tag;
  message.from = peer.id;
  message.begin = begin;
  if (job_is_mixed) message.sketch = peer.sketches.heard();
  std::copy(arrived.begin(), arrived.end(), message.head());
  if (arrived.size() < begin.head) peer.arrival = {nullptr, &message, arrived.size(), begin.head};
  note_buffered(peer, begin.head);
  return message;
}

void destroy(Message& message) {
  message.~Message();
  ::operator delete(&message);
}

void release(Peer& peer, Message& message) {
  const std::size_t head = message.begin.head;
  destroy(message);
  note_unbuffered(peer, head);
}

[[gnu::always_inline]] inline Receive* match(Matcher* matcher, const wire::Envelope& envelope) {
  return matcher != nullptr ? static_cast<Receive*>(matcher->take_receive(envelope.source, envelope.tag)) : nullptr;
}

[[gnu::noinline]] void on_unexpected(Peer& peer, Matcher* matcher, const wire::Begin& begin, Bytes payload) {
  Message& message = keep(peer, begin, payload);
  matcher != nullptr ? matcher->add(message) : discard(message);
  note_arrived(peer, begin.head);
}

void on_begin(Peer& peer, const wire::Begin& begin, Bytes payload) {
  peer.traffic.note_received(begin.received);
  Matcher* const matcher = Context::find(begin.envelope.context);
  Receive* const receive = match(matcher, begin.envelope);
  if (receive == nullptr) return on_unexpected(peer, matcher, begin, payload);
  note_arrived(peer, begin.head);
  if (job_is_mixed) receive->sketch = peer.sketches.heard();
  accept(peer, *receive, begin, payload);
}

/// What `on_begin` would do, less all that one fragment makes needless.
bool on_whole(PeerId from, const wire::Envelope& envelope, Bytes payload) {
  Matcher* const matcher = Context::find(envelope.context);
  Receive* const receive = match(matcher, envelope);
  if (receive == nullptr) [[unlikely]] {
    on_unexpected(peer_of(from), matcher, {envelope, payload.size(), static_cast<std::uint32_t>(payload.size())},
                  payload);
    return false;
  }
  note_matched(*receive, envelope, payload.size());
  deposit(*receive, 0, payload);
  receive->finish();
  note_arrived(peer_of(from), payload.size());
  return matcher->has_receives();
}

void on_more(Peer& peer, Bytes payload) {
  const Arrival arrival = peer.arrival;
  peer.arrival.offset += payload.size();
  if (peer.arrival.offset == arrival.end) peer.arrival = {};
  if (arrival.receive != nullptr) {
    deposit(*arrival.receive, arrival.offset, payload);
    note_landed(peer, *arrival.receive, payload.size());
  } else {
    std::copy(payload.begin(), payload.end(), arrival.message->head() + arrival.offset);
  }
}

void on_piece(Peer& peer, const wire::Piece& piece, Bytes payload) {
  auto& receive = wire::from_token<Receive>(piece.receive);
  deposit(receive, piece.offset, payload);
  note_landed(peer, receive, piece.size);
}

void on_cancel(Peer& peer, wire::Cancel request) {
  Matcher* const matcher = Context::find(request.envelope.context);
  if (matcher == nullptr) return;
  for (Unexpected* each = matcher->newest_message(); each != nullptr; each = matcher->message_before(*each)) {
    auto& message = static_cast<Message&>(*each);
    if (message.from != peer.id || message.begin.send != request.send) continue;
    matcher->remove(message);
    release(peer, message);
    request.envelope.kind = Kind::cancelled;
    return send_control(peer, request);
  }
}

[[gnu::noinline]] void on_other(Peer& peer, Kind kind, Bytes header, Bytes payload) {
  switch (kind) {
    case Kind::begin:
      return on_begin(peer, wire::Begin::from(header), payload);
    case Kind::more:
      return on_more(peer, payload);
    case Kind::sketch:
      return peer.sketches.on_part(load<wire::SketchPart>(header.data()), payload);
    case Kind::reply:
      return on_reply(peer, load<wire::Reply>(header.data()));
    case Kind::put_done:
    case Kind::put_failed:
      if (peer.route != nullptr) return peer.rendezvous->striper().on_answer(load<wire::Piece>(header.data()));
      [[fallthrough]];
    case Kind::data:
      return on_piece(peer, load<wire::Piece>(header.data()), payload);
    case Kind::credit:
      return on_credit(peer, load<wire::Credit>(header.data()));
    case Kind::cancel:
      return on_cancel(peer, load<wire::Cancel>(header.data()));
    case Kind::cancelled:
      return on_cancelled(load<wire::Cancel>(header.data()));
    case Kind::whole:
      break;
  }
}

/// A receive that nobody waits for.
struct Discard final : Task {
  Discard() { receive.follower = this; }
  void run() override { delete this; }

  Receive receive;
};

}  // namespace

bool Dispatcher::on_fragment(PeerId from, Bytes header, Bytes payload) {
  const auto kind = load<Kind>(header.data());
  if (kind == Kind::whole) [[likely]]
    return on_whole(from, load<wire::Envelope>(header.data()), payload);
  Peer& peer = peer_of(from);
  on_other(peer, kind, header, payload);
  return peer.arrival.receive != nullptr;
}

void note_landed(Peer& peer, Receive& receive, std::size_t size) {
  receive.missing -= size;
  if (receive.missing != 0) return;
  if (receive.is_rendezvous) peer.rendezvous->on_complete(receive);
  if (job_is_mixed) convert_payload(peer, receive);
  receive.finish();
}

const Message* find_message(Matcher& matcher, Pattern pattern) {
  return static_cast<const Message*>(matcher.find_message(pattern));
}

Message* take_message(Matcher& matcher, Pattern pattern) {
  Unexpected* const message = matcher.find_message(pattern);
  if (message != nullptr) matcher.remove(*message);
  return static_cast<Message*>(message);
}

Outcome describe(const Message& message) {
  return {message.source, message.tag, message.begin.size, message.begin.size};
}

Outcome describe(const Unexpected& message) { return describe(static_cast<const Message&>(message)); }

void start_receive(Receive& receive, Message& message, const layout::Buffer& buffer) {
  receive.reset();
  receive.buffer = buffer;
  Peer& peer = peer_of(message.from);
  const std::size_t arrived = peer.arrival.message == &message ? peer.arrival.offset : message.begin.head;
  if (job_is_mixed) receive.sketch = message.sketch;
  accept(peer, receive, message.begin, {message.head(), arrived});
  release(peer, message);
}

void receive_waiting(Receive& receive, Matcher& matcher, Unexpected& message) {
  matcher.remove(message);
  start_receive(receive, static_cast<Message&>(message), receive.buffer);
}

void cancel(Receive& receive) {
  if (receive.done || receive.posted_in == nullptr) return;
  std::exchange(receive.posted_in, nullptr)->remove(receive);
  receive.outcome = {};
  receive.cancelled = true;
  receive.finish();
}

void discard(Message& message) {
  // A communicator that the application never freed can outlive the transports.
  if (engine == nullptr) return destroy(message);
  start_receive((new Discard)->receive, message, {});
}

}  // namespace halyard::pml
