#pragma once

// What a network BTL offers beyond btl.h. It lists its ways to a peer and says when one breaks; the PML chooses among
// them, stripes over them, and sends again what a broken one may have lost.

#include <string>

#include "transport/btl/btl.h"

namespace halyard::btl {

/// The PML puts a header of its own before each that `max_header_size` bounds.
inline constexpr std::size_t max_rail_header_size = max_header_size + 24;

/// The most that one BTL lists for one peer.
inline constexpr std::size_t max_rails = 8;

/// One pair of devices between two processes. Whatever the BTL itself puts on the wire or into the modex has a fixed
/// byte order. All of this may be called from inside a `Sink` or a `Transfer`.
class Rail : public Endpoint {
 public:
  /// It only moves forward, and may skip steps. A rail that the peer has opened comes up without `open`.
  enum class State { idle, connecting, up, lost };

  struct Description {
    std::string local_device;
    std::string remote_device;
    double bandwidth = 1;          ///< Nominal, in Mbit/s.
    bool is_near = false;          ///< Its device is the nearest to this process.
    bool is_spare = false;         ///< For use only if the BTL's other rails fail.
    bool holds_fragments = false;  ///< Whether `is_flushed` can ever be false.
  };

  virtual const Description& description() const = 0;
  /// `try_send` finds no room unless the rail is up.
  virtual State state() const = 0;
  /// Starts connecting, if idle. The peer may be doing the same, or may make no progress for any length of time.
  virtual void open() = 0;
  /// Gives the rail up for good. On return nothing more is delivered from it and no memory is reached through it, by
  /// either side. Its unfinished transfers fail, now or in a later poll.
  virtual void close() = 0;
  /// Why it is lost, for the user.
  virtual std::string trouble() const = 0;

  /// False while a fragment that `try_send` took still needs this process's polls in order to leave.
  virtual bool is_flushed() const { return true; }
  /// For how long the peer's host has failed to acknowledge what it was sent. A peer that is merely busy does not
  /// count. Asked a few times a second; a transport that gives up by itself need not know.
  virtual std::int64_t silence_ns() { return 0; }
};

}  // namespace halyard::btl
