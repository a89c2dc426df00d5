#include "launcher/tree/handshake.h"

#include <sys/socket.h>

#include <bit>
#include <cerrno>

namespace halyard::launcher {
namespace {

std::uint64_t word_at(const std::byte* bytes) { return load<LittleEndian<std::uint64_t>>(bytes); }

struct SipState {
  std::array<std::uint64_t, 4> v;

  void mix(int rounds) {
    const auto step = [](std::uint64_t& sum, std::uint64_t& other, int rotation) {
      sum += other;
      other = std::rotl(other, rotation) ^ sum;
    };
    for (; rounds > 0; --rounds) {
      step(v[0], v[1], 13);
      v[0] = std::rotl(v[0], 32);
      step(v[2], v[3], 16);
      step(v[0], v[3], 21);
      step(v[2], v[1], 17);
      v[2] = std::rotl(v[2], 32);
    }
  }

  void absorb(std::uint64_t word) {
    v[3] ^= word;
    mix(2);
    v[0] ^= word;
  }
};

}  // namespace

std::uint64_t sip_hash(const Token& key, Bytes message) {
  const std::uint64_t low = word_at(bytes_of(key).data());
  const std::uint64_t high = word_at(bytes_of(key).data() + 8);
  SipState state{
      {low ^ 0x736f6d6570736575, high ^ 0x646f72616e646f6d, low ^ 0x6c7967656e657261, high ^ 0x7465646279746573}};
  std::array<std::byte, 8> last{};
  last.back() = static_cast<std::byte>(message.size());
  for (; message.size() >= 8; message = message.subspan(8)) state.absorb(word_at(message.data()));
  std::ranges::copy(message, last.begin());
  state.absorb(word_at(last.data()));
  state.v[2] ^= 0xff;
  state.mix(4);
  return state.v[0] ^ state.v[1] ^ state.v[2] ^ state.v[3];
}

std::uint64_t prove(const Token& secret, Role role, const Knock& knock, const Token& callee_challenge) {
  const struct {
    Role role;
    Knock knock;
    Token challenge;
  } transcript{role, knock, callee_challenge};
  static_assert(alignof(decltype(transcript)) == 1);
  return sip_hash(secret, bytes_of(transcript));
}

PartReader::State PartReader::read_bytes(int socket, MutableBytes part) {
  const ssize_t got = ::recv(socket, part.data() + filled_, part.size() - filled_, 0);
  if (got == 0) errno = ECONNRESET;
  if (got <= 0) return errno == EAGAIN ? State::incomplete : State::closed;
  filled_ = (filled_ + got) % part.size();
  return filled_ == 0 ? State::complete : State::incomplete;
}

bool send_part(int socket, Bytes part) {
  return ::send(socket, part.data(), part.size(), MSG_NOSIGNAL) == std::ssize(part);
}

}  // namespace halyard::launcher
