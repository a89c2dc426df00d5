#pragma once

// The point-to-point layer: all that mpi/ sees of the transports. Callers hold the library lock.

#include "runtime/function_ref.h"
#include "transport/layout/buffer.h"
#include "transport/pml/operation.h"

namespace halyard::pml {

/// An index into the table of known processes. The ranks of this process's own job come first, in order.
using PeerId = std::uint32_t;

/// Each process numbers its own contexts, and senders use the receiver's number, so no agreement is needed: the makers
/// of a communicator only tell each other their numbers.
using ContextId = std::uint32_t;

/// A communicator's collectives are matched apart from the application's messages.
enum class Lane : std::uint32_t { application, collective };

struct Address {
  PeerId peer;
  ContextId context;  ///< `in_lane` of the receiver's id.
  int source;         ///< The sender's rank, as the receiver will match and report it.
  int tag;
};

constexpr ContextId in_lane(ContextId id, Lane lane) { return id + static_cast<ContextId>(lane); }

struct Pattern {
  int source;
  int tag;
};

class Matcher {};

/// The receiving side of a communicator. The first two that a process makes get the same ids in every process.
class Context : Pinned {
 public:
  Context();
  ~Context();
  ContextId id() const;
  Matcher& matcher(Lane lane);
};

/// Both can be started again once done.
struct Send : Operation {};
struct Receive : Operation {};

enum class Completion { buffer_free, matched };

/// Sends at once, with no request, or returns false having done nothing.
bool try_send(const Address& to, const layout::Buffer& buffer);
void start_send(Send& send, const Address& to, const layout::Buffer& buffer, Completion when = Completion::buffer_free);
void start_receive(Receive& receive, Matcher& matcher, Pattern pattern, const layout::Buffer& buffer);

/// Makes progress until `ready()`, which must have no side effects, as other threads evaluate it too. The library
/// lock is let go meanwhile.
void wait_until(FunctionRef<bool()> ready);
void wait(const Operation& operation);

/// Whether the peer runs on this host.
bool is_on_this_host(PeerId peer);

}  // namespace halyard::pml
