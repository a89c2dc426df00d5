#include "launcher/job/input.h"

#include <array>
#include <cerrno>
#include <csignal>

#include "launcher/signals.h"
#include "runtime/bytes.h"

namespace halyard::launcher {

using namespace std::chrono_literals;

InputReader::InputReader(EventLoop& loop, std::function<void(std::string_view)> deliver)
    : deliver_(std::move(deliver)),
      watch_(loop, STDIN_FILENO, DescriptorWatch::readable, [this] { read(); }),
      retry_timer_(loop, [this] { request(); }) {
  // Reading the terminal from the background then fails with EIO, and does not stop the launcher.
  block_signals({SIGTTIN});
}

void InputReader::taken(bool wants_more) {
  if (!wants_more) --takers_;
  if (--busy_takers_ == 0 && takers_ > 0) request();
}

void InputReader::read() {
  watch_.disable();
  std::array<char, 64 * KiB> buffer;
  const ssize_t got = ::read(STDIN_FILENO, buffer.data(), buffer.size());
  if (got < 0 && errno == EAGAIN) {
    request();
  } else if (got < 0 && errno == EIO && ::isatty(STDIN_FILENO) != 0) {
    retry_timer_.start(200ms);  // No signal tells a running job that it has been brought to the foreground.
  } else {
    busy_takers_ = takers_;
    deliver_({buffer.data(), got > 0 ? static_cast<std::size_t>(got) : 0});
  }
}

}  // namespace halyard::launcher
