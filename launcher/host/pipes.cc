#include "launcher/host/pipes.h"

#include <sys/ioctl.h>

#include <array>
#include <cerrno>

#include "launcher/host/process.h"

namespace halyard::launcher {

using namespace std::chrono_literals;

OutputPipe::OutputPipe(EventLoop& loop, Descriptor reader, bool whole_lines, Listener listener)
    : reader_(std::move(reader)),
      whole_lines_(whole_lines),
      listener_(std::move(listener)),
      watch_(loop, reader_.get(), DescriptorWatch::readable, [this] { read_once(); }),
      prompt_timer_(loop, [this] {
        if (read_once() == 0) lines_.flush(listener_.text);
      }) {
  make_nonblocking(reader_);
}

void OutputPipe::set_paused(bool paused) {
  paused_ = paused;
  if (paused || !is_open()) {
    watch_.disable();
  } else {
    watch_.enable();
  }
  await_rest_of_line();
}

void OutputPipe::drain() {
  int waiting = 0;
  if (is_open()) ::ioctl(reader_.get(), FIONREAD, &waiting);
  for (std::size_t got = 1; waiting > 0 && got > 0; waiting -= static_cast<int>(got)) got = read_once();
  if (is_open()) close();
}

std::size_t OutputPipe::read_once() {
  static std::array<char, 64 * KiB> buffer;  // Shared by all pipes: the loop has one thread.
  const ssize_t got = ::read(reader_.get(), buffer.data(), buffer.size());
  if (got <= 0) {
    if (got == 0 || errno != EAGAIN) close();
    return 0;
  }
  const std::string_view text(buffer.data(), got);
  if (whole_lines_) {
    lines_.add(text, listener_.text);
    await_rest_of_line();
  } else {
    listener_.text(text);
  }
  return text.size();
}

void OutputPipe::await_rest_of_line() {
  // A short fragment may be a prompt. A long one is more likely a line whose writer has lost its CPU for a while.
  if (lines_.held() > 0 && !paused_) {
    prompt_timer_.start(lines_.held() < 1 * KiB ? 150ms : 2s);
  } else {
    prompt_timer_.disable();
  }
}

void OutputPipe::close() {
  watch_.disable();
  reader_ = {};
  lines_.flush(listener_.text);
  prompt_timer_.disable();
  listener_.closed();
}

InputPipe::InputPipe(EventLoop& loop, Descriptor writer, Action taken)
    : writer_(std::move(writer)),
      taken_(std::move(taken)),
      watch_(loop, writer_.get(), DescriptorWatch::writable, [this] { write_some(); }) {
  make_nonblocking(writer_);
}

void InputPipe::write(std::string_view text) {
  if (!is_open()) return;
  unwritten_ += text;
  watch_.enable();
}

void InputPipe::close() {
  watch_.disable();
  writer_ = {};
  unwritten_.clear();
}

void InputPipe::write_some() {
  const ssize_t written = ::write(writer_.get(), unwritten_.data(), unwritten_.size());
  if (written >= 0) {
    unwritten_.erase(0, written);
  } else if (errno != EAGAIN) {
    close();
  }
  if (is_busy()) return;
  watch_.disable();
  taken_();
}

}  // namespace halyard::launcher
