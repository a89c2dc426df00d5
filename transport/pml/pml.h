#pragma once

// The point-to-point layer: all that mpi/ sees of the transports. Callers hold the library lock.

#include "runtime/function_ref.h"
#include "runtime/modex/modex.h"
#include "transport/layout/buffer.h"
#include "transport/pml/context.h"
#include "transport/pml/operation.h"
#include "transport/pml/peer.h"

namespace halyard::pml {

/// Opens the transports. Collective over the job, through the modex's one exchange.
void start(Modex& modex);
/// Waits until peers on a network have all that they need of this process.
void stop();

struct Address {
  PeerId peer;
  ContextId context;  ///< `in_lane` of the receiver's id.
  int source;         ///< The sender's rank, as the receiver will match and report it.
  int tag;

  wire::Envelope envelope(wire::Kind kind) const { return {kind, context, source, tag}; }
};

enum class Completion : bool { buffer_free, matched };
/// A send that the application will test or wait for later may be held until then, if it is one of a burst.
enum class Departure : bool { now, by_next_poll };

/// These two can be started again once done. Their own members are the PML's, and are set by starting.
struct Send : Operation, Link<Send> {
  Send() {}  // NOLINT(modernize-use-equals-default): value-initialising would clear what starting sets.

  Address to;
  layout::Buffer buffer;
  Completion when;
  Departure departure;
  bool has_begun;
  bool is_cancelling;
  std::size_t fragment;
  std::size_t head;
  std::size_t head_sent;
  btl::Region region;  ///< Exposed until it is done.
  int unfinished;      ///< Of the head, the last reply, and each range that was asked for.
  SharedSketch sketch;
};

struct Receive : Operation, Posted {
  Receive() {}  // NOLINT(modernize-use-equals-default)

  layout::Buffer buffer;
  Matcher* posted_in;  ///< Null once matched.
  std::size_t missing;
  bool is_rendezvous;
  SharedSketch sketch;
};

bool try_send_eagerly(const Address& to, const layout::Buffer& buffer);

/// Sends at once, with no request, or returns false having done nothing.
[[gnu::always_inline]] inline bool try_send(const Address& to, const layout::Buffer& buffer) {
  Peer* const peer = peer_table[to.peer];
  if (peer != nullptr && peer->shortcut != nullptr && peer->credit > 0 && buffer.size <= wire::small_payload &&
      buffer.is_contiguous()) [[likely]] {
    if (!peer->shortcut->try_write_small(to.envelope(wire::Kind::whole), buffer.base, buffer.size)) return false;
    peer->spend_credit(buffer.size);
    peer->sent += {1, buffer.size};
    return true;
  }
  return try_send_eagerly(Address(to), layout::Buffer(buffer));  // Copies, so that the usual case stays in registers.
}

void start_send(Send& send, const Address& to, const layout::Buffer& buffer, Completion when = Completion::buffer_free,
                Departure departure = Departure::now);
/// The send finishes as cancelled if it has not been matched and is still waiting, and otherwise as usual.
void cancel(Send& send);

/// The oldest message that waits for a receive like this, left in place. Null if there is none.
const Message* find_message(Matcher& matcher, Pattern pattern);
/// The same, reserved for the `start_receive` that names it.
Message* take_message(Matcher& matcher, Pattern pattern);
/// What receiving all of it would report.
Outcome describe(const Message& message);
Outcome describe(const Unexpected& message);

void start_receive(Receive& receive, Message& message, const layout::Buffer& buffer);
void receive_waiting(Receive& receive, Matcher& matcher, Unexpected& message);

inline void start_receive(Receive& receive, Matcher& matcher, Pattern pattern, const layout::Buffer& buffer) {
  receive.reset();
  receive.buffer = buffer;
  if (Unexpected* const message = matcher.find_message(pattern)) return receive_waiting(receive, matcher, *message);
  receive.pattern = pattern;
  receive.posted_in = &matcher;
  matcher.post(receive);
}
void cancel(Receive& receive);

/// Makes progress until `ready()`, which must have no side effects, as other threads evaluate it too. The library
/// lock is let go meanwhile.
void wait_until(FunctionRef<bool()> ready);
void wait_for_unfinished(const Operation& operation);
inline void wait(const Operation& operation) {
  if (!operation.done) wait_for_unfinished(operation);
}
/// Makes what progress can be made without waiting, unless `ready()` holds first. Returns `ready()`.
bool test(FunctionRef<bool()> ready);

/// If set, it is called at least once a second while a wait sleeps. It may schedule tasks, but start no operation.
inline void (*while_asleep)() = nullptr;

/// Takes in what has arrived, without waiting.
void take_arrivals();

/// For MPI_Finalize: waits until nothing is queued for sending, and every message that has arrived and been matched is
/// complete.
void flush();

/// Whether the peer runs on this host.
bool is_on_this_host(PeerId peer);

/// Memory that peers can copy to and from directly, where a transport offers it and it pays; else from `malloc`.
/// Null if there is none. `alignment` is a power of two.
void* allocate(std::size_t size, std::size_t alignment);
void deallocate(void* address);

}  // namespace halyard::pml
