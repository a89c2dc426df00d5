#include "launcher/signals.h"

#include <strings.h>
#include <sys/signalfd.h>

#include <csignal>
#include <cstring>

#include "runtime/error.h"

namespace halyard::launcher {
namespace {

sigset_t set_of(const std::vector<int>& signals) {
  sigset_t set;
  sigemptyset(&set);
  for (const int signal : signals) sigaddset(&set, signal);
  return set;
}

Descriptor open_signals(const std::vector<int>& signals) {
  block_signals(signals);
  const sigset_t set = set_of(signals);
  Descriptor descriptor(::signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK));
  if (!descriptor) throw system_error("listen for signals");
  return descriptor;
}

}  // namespace

SignalWatch::SignalWatch(EventLoop& loop, const std::vector<int>& signals, std::function<void(int)> handler)
    : descriptor_(open_signals(signals)),
      handler_(std::move(handler)),
      watch_(loop, descriptor_.get(), DescriptorWatch::readable, [this] { handle_pending(); }) {
  watch_.enable();
}

void SignalWatch::handle_pending() {
  signalfd_siginfo info{};
  if (::read(descriptor_.get(), &info, sizeof info) == sizeof info) handler_(static_cast<int>(info.ssi_signo));
}

void block_signals(const std::vector<int>& signals) {
  const sigset_t set = set_of(signals);
  ::pthread_sigmask(SIG_BLOCK, &set, nullptr);
}

std::string describe_signal(int signal) {
  const char* name = ::sigabbrev_np(signal);
  if (name == nullptr) return format("signal {}", signal);
  return format("signal {} (SIG{}, {})", signal, name, ::sigdescr_np(signal));
}

int parse_signal(std::string_view name) {
  const std::string given(name);
  const char* bare = given.c_str() + (::strncasecmp(given.c_str(), "SIG", 3) == 0 ? 3 : 0);
  for (int signal = 1; signal < NSIG; ++signal) {
    const char* known = ::sigabbrev_np(signal);
    if (known != nullptr && (::strcasecmp(bare, known) == 0 || given == std::to_string(signal))) return signal;
  }
  throw Error("'{}' is not a signal", name).note("'kill -l' lists them");
}

}  // namespace halyard::launcher
