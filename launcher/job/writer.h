#pragma once

#include <functional>
#include <memory>
#include <string_view>
#include <thread>

#include "launcher/event_loop.h"

namespace halyard::launcher {

/// Writes all of `text`, waiting as long as it takes. False on failure, with `errno` set.
[[nodiscard]] bool write_all(int descriptor, std::string_view text);

/// Writes to one of the launcher's standard streams without ever blocking the loop. Those are shared with other
/// processes and so cannot be made nonblocking; a thread, started on first use, does the waiting.
class Writer : Pinned {
 public:
  /// `progressed` is called from the loop when the backlog has shrunk, or with an `errno` when a write has failed.
  /// After a failure text is discarded.
  Writer(EventLoop& loop, int descriptor, std::function<void(int error)> progressed);
  /// Abandons any backlog.
  ~Writer();

  void write(std::string_view text);
  std::size_t backlog() const { return backlog_; }

 private:
  struct Queue;
  static void serve(const std::shared_ptr<Queue>& queue, int descriptor);
  void written(std::size_t bytes, int error);

  EventLoop& loop_;
  const int descriptor_;
  const std::function<void(int)> progressed_;
  std::size_t backlog_ = 0;
  bool failed_ = false;
  std::shared_ptr<Queue> queue_;
  std::thread thread_;
};

}  // namespace halyard::launcher
