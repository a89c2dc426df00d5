#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "launcher/event_loop.h"
#include "launcher/host/line_buffer.h"

namespace halyard::launcher {

/// The launcher's end of a rank's stdout or stderr. It starts paused.
class OutputPipe : Pinned {
 public:
  struct Listener {
    std::function<void(std::string_view)> text;
    Action closed;
  };

  OutputPipe(EventLoop& loop, Descriptor reader, bool whole_lines, Listener listener);

  bool is_open() const { return static_cast<bool>(reader_); }
  /// While paused nothing is read, so the rank blocks once the pipe is full.
  void set_paused(bool paused);
  /// Delivers what is in the pipe now and closes it, whoever still holds the other end.
  void drain();

 private:
  /// Returns the bytes read.
  std::size_t read_once();
  void await_rest_of_line();
  void close();

  Descriptor reader_;
  const bool whole_lines_;
  const Listener listener_;
  bool paused_ = true;
  LineBuffer lines_;
  DescriptorWatch watch_;
  Timer prompt_timer_;
};

/// The launcher's end of a rank's stdin.
class InputPipe : Pinned {
 public:
  /// `taken` is called when the text has all gone into the pipe, or the rank has closed it.
  InputPipe(EventLoop& loop, Descriptor writer, Action taken);

  bool is_open() const { return static_cast<bool>(writer_); }
  bool is_busy() const { return !unwritten_.empty(); }
  void write(std::string_view text);
  /// Drops what has not been taken.
  void close();

 private:
  void write_some();

  Descriptor writer_;
  const Action taken_;
  std::string unwritten_;
  DescriptorWatch watch_;
};

}  // namespace halyard::launcher
