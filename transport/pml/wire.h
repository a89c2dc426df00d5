#pragma once

// The headers of the PML's fragments.
//
// A message starts with `whole` or `begin`. Its *head* follows without waiting, in that fragment and in `more`
// fragments. If the head is all of it and the sender needs no answer, that is the eager protocol. Otherwise the
// receiver, once it has matched the message, steers the rest with one or more `reply` fragments.
//
// Headers are in their sender's byte order. foreign.cc lists their fields, to turn them round.

#include <cstdint>

#include "transport/btl/btl.h"

namespace halyard::pml::wire {

enum class Kind : std::uint32_t {
  whole,
  begin,
  more,
  reply,
  data,
  put_done,
  put_failed,
  credit,
  cancel,
  cancelled,
  sketch
};

/// Such fragments say where they belong, and may overtake any other.
constexpr bool needs_no_order(Kind kind) {
  return kind == Kind::data || kind == Kind::put_done || kind == Kind::put_failed;
}

/// Names an operation to its own process, when the peer sends it back.
using Token = std::uint64_t;

template <class T>
Token token_of(T& operation) {
  return reinterpret_cast<std::uintptr_t>(&operation);
}
template <class T>
T& from_token(Token token) {
  return *reinterpret_cast<T*>(token);
}

/// By itself, the header of a message in one fragment.
struct Envelope {
  Kind kind;
  std::uint32_t context;
  std::int32_t source;
  std::int32_t tag;
};

/// The most that every BTL can carry as cheaply as a bare header.
inline constexpr std::size_t small_payload = btl::max_header_size - sizeof(Envelope);

struct Begin {
  Envelope envelope;
  std::uint64_t size;
  std::uint32_t head;
  std::uint16_t received = 0;  ///< How many of these its sender had received from this peer; see `Traffic`.
  bool is_contiguous = false;  ///< So its sender could put it.
  std::uint8_t unused = 0;
  Token send = 0;           ///< 0 if no reply is wanted.
  btl::Region region = {};  ///< Left out of the header if there is none.

  Bytes bytes() const { return bytes_of(*this).first(region.address != 0 ? sizeof(Begin) : offsetof(Begin, region)); }
  static Begin from(Bytes header) {
    Begin begin{};
    copy_few(reinterpret_cast<std::byte*>(&begin), header.data(), header.size());
    return begin;
  }
};

struct More {
  Kind kind = Kind::more;
};

/// Its payload is some of a sketch; see sketches.h.
struct SketchPart {
  Kind kind = Kind::sketch;
  bool is_first;
  bool is_last;
  std::uint16_t unused = 0;
};

/// How what follows a head is copied.
enum class Method : std::uint8_t {
  pipeline,  ///< The sender copies into fragments, and the receiver out of them.
  split,     ///< The sender puts one half while the receiver gets the other.
  get,       ///< The receiver gets it all, and needs no help.
  put,       ///< The sender puts it, into a region that starts with the bytes asked for.
};

/// Asks for the bytes from `offset` to `end`, which may be none.
struct Reply {
  Kind kind = Kind::reply;
  /// The receiver has finished with the sender's memory, and will ask for nothing else.
  bool is_last = true;
  Method method = Method::pipeline;
  std::uint8_t message_class = 0;  ///< For which the method was chosen; 0 if there was no choice.
  std::uint8_t rail = 0;           ///< On a network, the one that `region` belongs to.
  Token send = 0;
  Token receive = 0;
  std::uint64_t offset = 0;
  std::uint64_t end = 0;
  btl::Region region = {};  ///< Where to put them. If there is none, or that fails, they come as `data`.
};

/// `data` brings bytes for `offset`. `put_done` has no payload, and says that `size` bytes have landed. On a network,
/// `put_failed` says that they come as `data` instead.
struct Piece {
  Kind kind;
  std::uint32_t unused = 0;
  Token receive;
  std::uint64_t offset;
  std::uint64_t size;
};

/// 0 bytes means that credit is being withheld.
struct Credit {
  Kind kind = Kind::credit;
  std::uint32_t unused = 0;
  std::uint64_t bytes;
};

/// What a message with such a head costs its sender in credit: about the memory that it takes if it has to wait.
constexpr std::size_t credit_for(std::size_t head) { return head + 160; }

/// `cancel` asks to take back a message. `cancelled` comes in place of a reply, if it had not been matched.
struct Cancel {
  Envelope envelope;
  Token send;
};

}  // namespace halyard::pml::wire
