#include "launcher/tree/dialler.h"

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "launcher/tree/sockets.h"
#include "runtime/error.h"

namespace halyard::launcher {
namespace {

using namespace std::chrono_literals;

/// What an address that leads nowhere costs.
constexpr auto first_round_pace = 20ms;
constexpr auto later_pace = 100ms;
/// Before the node has ever been reached, whoever accepts a call and says nothing may be a stranger.
constexpr auto longest_first_wait = 60s;

}  // namespace

Descriptor Dialler::Attempt::release(int reason) {
  if (connecting) connecting->disable();
  if (listening) listening->disable();
  has_knocked = false;
  reader = {};
  error = reason;
  return std::move(socket);
}

Dialler::Dialler(EventLoop& loop, int node, const Token& secret, std::function<void(Descriptor)> connected)
    : loop_(loop), node_(node), secret_(secret), connected_(std::move(connected)) {}

void Dialler::dial(const Contact& contact, std::chrono::milliseconds patience, std::chrono::milliseconds delay) {
  contact_ = contact;
  std::stable_partition(contact_.addresses.begin(), contact_.addresses.end(),
                        [this](const IpAddress& each) { return !last_address_ || !each.is_same(*last_address_); });
  attempts_.clear();
  for (const IpAddress& address : contact_.addresses) attempts_.emplace_back(address);
  tries_ = 0;
  ++calls_;
  started_ = std::chrono::steady_clock::now();
  pace_timer_.start(delay);
  patience_timer_.start(delay + patience);
}

void Dialler::try_next() {
  Attempt& attempt = attempts_[tries_++ % attempts_.size()];
  pace_timer_.start(tries_ < attempts_.size() ? first_round_pace : later_pace);
  if (attempt.socket) return;
  attempt.socket = start_connecting(attempt.address, contact_.port);
  if (!attempt.socket) return fail(attempt, errno);
  const int socket = attempt.socket.get();
  attempt.connecting.emplace(loop_, socket, DescriptorWatch::writable, [&, this] { send_knock(attempt); }).enable();
}

void Dialler::send_knock(Attempt& attempt) {
  if (attempt.connecting) attempt.connecting->disable();
  attempt.knock = {Knock::expected_magic, node_, contact_.node, calls_, random_token()};
  // If the connection has failed, this says why.
  if (!send_part(attempt.socket.get(), bytes_of(attempt.knock))) return fail(attempt, errno);
  attempt.has_knocked = true;
  const int socket = attempt.socket.get();
  attempt.listening.emplace(loop_, socket, DescriptorWatch::readable, [&, this] { hear_answer(attempt); }).enable();
}

void Dialler::hear_answer(Attempt& attempt) {
  const PartReader::State state = attempt.reader.read(attempt.socket.get(), attempt.answer);
  if (state == PartReader::State::incomplete) return;
  if (state == PartReader::State::closed) return fail(attempt, errno);
  const auto proof_of = [&](Role role) { return prove(secret_, role, attempt.knock, attempt.answer.challenge); };
  if (attempt.answer.proof != proof_of(Role::callee)) return fail(attempt, EKEYREJECTED);
  if (!send_part(attempt.socket.get(), bytes_of(Proof(proof_of(Role::caller))))) return fail(attempt, errno);

  Descriptor socket = attempt.release(0);
  for (Attempt& other : attempts_) other.release(0);
  pace_timer_.disable();
  patience_timer_.disable();
  last_address_ = attempt.address;
  connected_(std::move(socket));
}

void Dialler::fail(Attempt& attempt, int error) {
  attempt.release(error);
  if (std::ranges::all_of(attempts_, [](const Attempt& each) { return each.error == ECONNREFUSED; })) give_up();
  if (tries_ < attempts_.size()) pace_timer_.start(0ms);
}

void Dialler::run_out_of_patience() {
  // The kernel accepts calls for a process that is suspended, and that one will answer when it is resumed.
  const bool may_wait = last_address_ || std::chrono::steady_clock::now() - started_ < longest_first_wait;
  if (!may_wait || std::ranges::none_of(attempts_, &Attempt::has_knocked)) give_up();
  patience_timer_.start(1s);
}

void Dialler::give_up() const {
  std::string tried;
  for (const Attempt& attempt : attempts_) {
    const char* reason = attempt.error == 0              ? "no answer"
                         : attempt.error == EKEYREJECTED ? "answered by a stranger"
                                                         : std::strerror(attempt.error);
    tried += format("\n  {} port {}: {}", attempt.address.text(), contact_.port, reason);
  }
  throw Error("cannot reach {}{}", contact_.node == Tree::root ? "mpirun" : "the daemon above this one", tried)
      .note("behind a firewall, set oob_tcp_if_include and oob_tcp_dynamic_ipv4_ports");
}

}  // namespace halyard::launcher
