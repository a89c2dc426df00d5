#pragma once

// A BTL (byte transfer layer) moves bytes to peers. It knows nothing of tags, communicators or matching, never blocks,
// and keeps no backlog: the PML above it queues and retries.

#include <cstdint>
#include <memory>
#include <vector>

#include "runtime/bytes.h"
#include "runtime/wait/sleeper.h"
#include "transport/btl/limits.h"
#include "transport/layout/buffer.h"

namespace halyard::btl {

/// An index into the table of known processes. The ranks of this process's own job come first, in order.
using PeerId = std::uint32_t;

inline constexpr std::size_t max_header_size = 56;

/// An opaque token. Every operation takes one and yields one; at the target it takes effect behind the operation that
/// the given token came from. Apart from that, only fragments sent to one endpoint with `none` keep their order among
/// themselves. A BTL's own tokens are below 256.
enum class Order : std::uint16_t { none };

/// A part of a message, which the BTL packs straight into its own buffers.
struct Payload {
  const layout::Buffer* buffer = nullptr;
  std::size_t offset = 0;
  std::size_t size = 0;
  /// A rail may hold the fragment until the next poll, for more to join it.
  bool may_wait = false;

  void copy_to(std::byte* target) const {
    if (size == 0) return;
    if (size <= cache_line && buffer->is_contiguous()) return copy_few(target, buffer->base + offset, size);
    layout::pack(*buffer, offset, {target, size});
  }
};

/// Names contiguous memory to a peer, for `get` and `put`.
struct Region {
  std::uint64_t address = 0;  ///< 0 if there is none.
  std::uint64_t key = 0;      ///< The BTL's own; not 0 for memory that came from `Btl::allocate`.
};

/// Hears that a `get` or `put` is over, possibly before that call returns. A failed one may have copied any part.
class Transfer {
 public:
  virtual void on_done(bool succeeded, Order order) = 0;

 protected:
  ~Transfer() = default;
};

/// One peer's memory, reached without that peer's help.
class RemoteMemory {
 public:
  /// Opens memory to the peer's `get`, if that is cheap: the peer may never use it. Else there is no region.
  virtual Region expose(Bytes local) = 0;
  /// Opens memory to the peer's `put`, even at a cost that grows with its size. There is no region if that fails.
  virtual Region expose_for_put(MutableBytes local) { return expose(local); }
  /// Once for each region from those two, when the peer has finished with it or the way to it is closed. Only a network
  /// can count on this.
  virtual void withdraw(const Region& /*local*/) {}
  /// Whether `get` could read it.
  virtual bool can_reach(const Region& remote) = 0;
  /// These two take any size and any local memory, and any number may be under way.
  virtual void get(MutableBytes local, const Region& remote, std::size_t offset, Order after, Transfer& transfer) = 0;
  /// Its end says that `local` is free again, not that the bytes have landed: only its `Order` tells the target so.
  virtual void put(Bytes local, const Region& remote, std::size_t offset, Order after, Transfer& transfer) = 0;

 protected:
  ~RemoteMemory() = default;
};

/// The way to one peer.
class Endpoint : Pinned {
 public:
  virtual ~Endpoint() = default;
  virtual Limits limits() const = 0;
  /// False if there is no room now; polling makes room. On success both inputs are free, and `order` is this send's.
  [[nodiscard]] virtual bool try_send(Bytes header, const Payload& payload, Order& order) = 0;
  /// Null unless the transport can put and get.
  virtual RemoteMemory* remote_memory() { return nullptr; }
};

class Sink {
 public:
  /// The fragment dies on return. The sink may send, but not poll. It returns whether it awaits more fragments just
  /// now. If not, a BTL should not look for another: that would put a cache miss between an arrival and its receive's
  /// return.
  virtual bool on_fragment(PeerId from, Bytes header, Bytes payload) = 0;
  /// A rail to that peer has broken, or has failed to connect. Not called for one that the PML closed.
  virtual void on_rail_lost(PeerId /*peer*/) {}

 protected:
  ~Sink() = default;
};

class Rail;

class Btl : Pinned {
 public:
  virtual ~Btl() = default;
  /// Called once the modex holds what every process's BTLs put there when they were made.
  virtual void join() {}
  /// Asked once per peer, on first use. Null if this transport cannot reach it.
  virtual std::unique_ptr<Endpoint> connect(PeerId /*peer*/) { return nullptr; }
  /// What a network has in place of `connect`; see rail.h. The BTL owns the rails. The peer's list has the same pairs
  /// of devices in the same order. It costs no connection, and may be called from inside a `Sink`.
  virtual std::vector<Rail*> rails_to(PeerId /*peer*/) { return {}; }
  /// Hands some arrivals to `sink`. False if there were none.
  virtual bool poll(Sink& sink) = 0;
  /// Until `disarm`, an arrival or new room wakes `sleeper`.
  virtual void arm(Sleeper& sleeper) = 0;
  virtual void disarm() = 0;

  /// Memory that this transport moves faster than any other; null if it has none to offer.
  virtual void* allocate(std::size_t /*size*/, std::size_t /*alignment*/) { return nullptr; }
  /// False if `address` did not come from `allocate`.
  virtual bool deallocate(void* /*address*/) { return false; }
  /// Every transport hears of each block that the library hands to the application, from whatever source. Its pages
  /// stay in place until `note_freed`.
  virtual void note_allocated(Bytes /*block*/) {}
  virtual void note_freed(const void* /*block*/) {}
};

}  // namespace halyard::btl
