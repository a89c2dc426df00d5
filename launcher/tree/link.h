#pragma once

#include <cerrno>
#include <chrono>
#include <cstdint>
#include <deque>
#include <optional>
#include <string>

#include "launcher/event_loop.h"
#include "launcher/messages.h"
#include "runtime/bytes.h"

namespace halyard::launcher {

/// The other host's kernel answers, so either the process there is dead, or it has given the connection up and the next
/// one takes only a moment.
inline bool is_reset(int error) { return error == ECONNRESET || error == EPIPE; }
inline constexpr std::chrono::seconds patience_after_reset{2};

/// Carries messages between a parent and a child, in order and each once, over one connection after another. Messages
/// are numbered and kept until they are acknowledged, and each new connection starts with all that are kept.
class Link : Pinned {
 public:
  static constexpr std::size_t max_message_size = 256 * MiB;

  struct Listener {
    std::function<void(Envelope)> received;
    /// The connection is gone, with this `errno`: 0 if the other side closed it, EPROTO if it sent nonsense.
    std::function<void(int error)> broken;
    /// The backlog has shrunk.
    Action acknowledged = [] {};
  };

  Link(EventLoop& loop, Listener listener) : loop_(loop), listener_(std::move(listener)) {}

  /// Takes a nonblocking socket in place of the last one. Not to be called from the listener.
  void attach(Descriptor socket);
  void detach();
  bool is_attached() const { return static_cast<bool>(socket_); }

  /// Takes an encoded envelope. Messages of one turn of the loop are written together.
  void send(std::string message);
  /// Writes what the socket will take now.
  void flush();
  /// Bytes that the other side has not acknowledged.
  std::size_t backlog() const { return backlog_; }

  /// What a link would write for its first message.
  static std::string first_frame(std::string_view message);

 private:
  void stage();
  void read();
  /// Returns the bytes used, or 0 if `bytes` holds no whole frame.
  std::size_t take_frame(std::string_view bytes);
  void forget_before(std::uint64_t number);
  void fail(int error);

  EventLoop& loop_;
  const Listener listener_;
  Descriptor socket_;
  std::optional<DescriptorWatch> readable_;
  std::optional<DescriptorWatch> writable_;

  std::deque<std::string> kept_;
  std::uint64_t first_kept_ = 0;
  std::uint64_t next_to_stage_ = 0;
  std::size_t backlog_ = 0;
  std::string outgoing_;

  std::uint64_t received_ = 0;
  std::size_t bytes_to_acknowledge_ = 0;
  std::string incoming_;
};

}  // namespace halyard::launcher
