#include "launcher/tree/doorman.h"

#include <algorithm>
#include <cerrno>

namespace halyard::launcher {
namespace {

using namespace std::chrono_literals;
using State = PartReader::State;

constexpr auto sweep_interval = 1s;
constexpr int sweeps_allowed = 5;
/// Strangers must not use up the descriptors. A daemon that is dropped calls again.
constexpr std::size_t max_callers = 64;

}  // namespace

Doorman::Caller::Caller(Doorman& doorman, Descriptor accepted)
    : socket(std::move(accepted)), watch(doorman.loop_, socket.get(), DescriptorWatch::readable, [this, &doorman] {
        has_knocked ? doorman.hear_proof(*this) : doorman.hear_knock(*this);
      }) {
  watch.enable();
}

Descriptor Doorman::Caller::release() {
  watch.disable();
  return std::move(socket);
}

Doorman::Doorman(EventLoop& loop, int node, const Token& secret, Listener listener)
    : loop_(loop),
      secret_(secret),
      listener_(std::move(listener)),
      door_(listen_as(node)),
      watch_(loop, door_.socket.get(), DescriptorWatch::readable, [this] { accept(); }),
      sweep_timer_(loop, [this] { sweep(); }) {
  watch_.enable();
}

void Doorman::accept() {
  std::erase_if(callers_, [](const Caller& caller) { return !caller.socket; });
  if (callers_.empty()) sweep_timer_.start(sweep_interval);
  if (callers_.size() == max_callers) {
    const auto silent = std::ranges::find(callers_, false, &Caller::has_knocked);
    callers_.erase(silent != callers_.end() ? silent : callers_.begin());
  }
  if (Descriptor socket = accept_from(door_.socket)) {
    callers_.emplace_back(*this, std::move(socket));
  } else if (errno == EMFILE || errno == ENFILE) {
    watch_.disable();  // Until the next sweep, or the loop would spin.
  }
}

void Doorman::hear_knock(Caller& caller) {
  const State state = caller.reader.read(caller.socket.get(), caller.knock);
  if (state == State::incomplete) return;
  const Answer answer{caller.challenge, prove(secret_, Role::callee, caller.knock, caller.challenge)};
  caller.has_knocked = state == State::complete && caller.knock.magic == Knock::expected_magic &&
                       caller.knock.callee == contact().node && !listener_.is_barred(caller.knock.caller) &&
                       send_part(caller.socket.get(), bytes_of(answer));
  if (!caller.has_knocked) caller.release();
}

void Doorman::hear_proof(Caller& caller) {
  const State state = caller.reader.read(caller.socket.get(), caller.proof);
  if (state == State::incomplete) return;
  Descriptor socket = caller.release();
  if (state == State::complete && caller.proof == prove(secret_, Role::caller, caller.knock, caller.challenge)) {
    listener_.admit(caller.knock, std::move(socket));
  }
}

void Doorman::sweep() {
  for (Caller& caller : callers_) ++caller.sweeps_seen;
  std::erase_if(callers_, [](const Caller& caller) { return !caller.socket || caller.sweeps_seen > sweeps_allowed; });
  if (!callers_.empty()) sweep_timer_.start(sweep_interval);
  watch_.enable();
}

}  // namespace halyard::launcher
