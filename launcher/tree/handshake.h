#pragma once

#include <cstdint>
#include <string>

#include "launcher/tree/ticket.h"
#include "runtime/bytes.h"
#include "runtime/little_endian.h"

// How a connection starts. The caller sends a `Knock`, the node that it meant to call an `Answer`, and the caller a
// `Proof`. Each side so shows that it knows the job's secret without sending it, for an address that a node gives may
// lead to a stranger.
namespace halyard::launcher {

using Proof = LittleEndian<std::uint64_t>;

struct Knock {
  static constexpr std::array<char, 8> expected_magic{'h', 'a', 'l', 'y', 'a', 'r', 'd', 'd'};

  std::array<char, 8> magic;
  LittleEndian<std::int32_t> caller;
  LittleEndian<std::int32_t> callee;
  LittleEndian<std::uint32_t> call;  ///< Rises, so that a late connection cannot displace a newer one.
  Token challenge;
};

struct Answer {
  Token challenge;
  Proof proof;
};

enum class Role : std::uint8_t { caller, callee };
std::uint64_t prove(const Token& secret, Role role, const Knock& knock, const Token& callee_challenge);

/// SipHash-2-4, a keyed hash made for authenticating short messages.
std::uint64_t sip_hash(const Token& key, Bytes message);

/// Reads one part of a handshake from a nonblocking socket, and nothing that follows it.
class PartReader {
 public:
  enum class State { incomplete, complete, closed };

  template <class Part>
  State read(int socket, Part& part) {
    return read_bytes(socket, std::as_writable_bytes(std::span(&part, 1)));
  }

 private:
  State read_bytes(int socket, MutableBytes part);

  std::size_t filled_ = 0;
};

/// A new socket has room for any part. False if the connection is gone.
[[nodiscard]] bool send_part(int socket, Bytes part);

}  // namespace halyard::launcher
