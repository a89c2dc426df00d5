#pragma once

#include <atomic>
#include <utility>

#include "runtime/owned.h"

namespace halyard {

/// The one lock round all of the library's state. It is recursive, and is let go entirely while its holder waits or
/// runs the application's code, so nobody holds it for long and taking it only spins and yields.
class LibraryLock {
 public:
  /// Whether calls may overlap. It only ever rises.
  bool is_threaded() const { return threaded_.load(std::memory_order_relaxed); }
  void set_threaded() { threaded_.store(true, std::memory_order_relaxed); }

  void lock() {
    const void* const self = __builtin_thread_pointer();
    if (owner_.load(std::memory_order_relaxed) != self) {
      const void* nobody = nullptr;
      if (!owner_.compare_exchange_strong(nobody, self, std::memory_order_acquire)) [[unlikely]]
        contend();
    }
    ++depth_;
  }

  void unlock() {
    if (--depth_ != 0) return;
    if (before_release_ != nullptr) [[unlikely]]
      before_release_();
    owner_.store(nullptr, std::memory_order_release);
  }

  bool is_wanted() const { return contenders_.load(std::memory_order_relaxed) != 0; }
  /// Gives a thread that wants the lock its turn. A holder that polls would otherwise keep it for ever.
  void let_others_in();
  /// While set, `hook` runs under the lock each time that it is about to be let go.
  void set_before_release(void (*hook)()) { before_release_ = hook; }

  /// Lets go of the lock, however often it is held, for its own lifetime; if this thread does not hold it,
  /// nothing happens.
  class Released : Pinned {
   public:
    explicit Released(LibraryLock& lock);
    ~Released();

   private:
    LibraryLock& lock_;
    int depth_;
  };

 private:
  void contend();

  std::atomic<bool> threaded_ = false;
  std::atomic<const void*> owner_ = nullptr;
  std::atomic<int> contenders_ = 0;
  int depth_ = 0;
  void (*before_release_)() = nullptr;
};

inline constinit LibraryLock library_lock;

class LockedIfThreaded : Pinned {
 public:
  LockedIfThreaded() : locked_(library_lock.is_threaded()) {
    if (locked_) [[unlikely]]
      library_lock.lock();
  }
  ~LockedIfThreaded() {
    if (locked_) [[unlikely]]
      library_lock.unlock();
  }

 private:
  bool locked_;
};

/// For the calls that any thread may make at any thread level, and those that share objects with them.
class AlwaysLocked : Pinned {
 public:
  AlwaysLocked() { library_lock.lock(); }
  ~AlwaysLocked() { library_lock.unlock(); }
};

/// Calls the application's code, which may take locks of its own that other threads hold while they call MPI.
template <class Callback, class... Arguments>
auto call_unlocked(const Callback& callback, Arguments&&... arguments) {
  const LibraryLock::Released released(library_lock);
  return callback(std::forward<Arguments>(arguments)...);
}

}  // namespace halyard
