#pragma once

#include <atomic>
#include <functional>
#include <thread>

#include "runtime/owned.h"

namespace halyard::btl::openib {

/// A descriptor that one thread makes readable to wake another.
class Bell {
 public:
  Bell();

  int descriptor() const { return event_.get(); }
  void ring() const;
  void clear() const;

 private:
  Descriptor event_;
};

/// A thread that spends its life in `poll`, and takes none of the application's signals.
class ServiceThread : Pinned {
 public:
  ServiceThread() = default;
  /// Waits for the body to return.
  ~ServiceThread();

  /// The body watches the bell, and returns once it finds `is_ending`.
  void start(const char* name, std::function<void()> body);
  const Bell& bell() const { return bell_; }
  bool is_ending() const { return is_ending_; }

 private:
  Bell bell_;
  std::atomic<bool> is_ending_ = false;
  std::thread thread_;
};

}  // namespace halyard::btl::openib
