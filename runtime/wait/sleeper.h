#pragma once

#include <poll.h>
#include <semaphore.h>

#include <algorithm>
#include <vector>

#include "runtime/function_ref.h"
#include "runtime/intrusive_list.h"
#include "runtime/owned.h"

namespace halyard {

/// Puts waiting threads to sleep and wakes them. One sleeping thread, the watcher, blocks on the transports'
/// descriptors; the others are woken by whichever thread makes their wait end. There is one per process, used under the
/// library lock.
class Sleeper : Pinned {
 public:
  /// What the watcher watches.
  class Source {
   public:
    /// Makes every later event call `interrupt`, or make a descriptor given to `watch` readable.
    virtual void arm(Sleeper& sleeper) = 0;
    virtual void disarm() = 0;
    /// Whether anything happened.
    virtual bool poll() = 0;

   protected:
    ~Source() = default;
  };

  /// Marks a thread as inside a wait, where it drives progress for the sleeping ones too.
  class Polling : Pinned {
   public:
    explicit Polling(Sleeper& sleeper) : sleeper_(sleeper) { ++sleeper_.polling_; }
    ~Polling() { --sleeper_.polling_; }

   private:
    Sleeper& sleeper_;
  };

  /// Marks a `Polling` thread as busy with something else.
  class Away : Pinned {
   public:
    explicit Away(Sleeper& sleeper) : sleeper_(sleeper) { --sleeper_.polling_; }
    ~Away() { ++sleeper_.polling_; }

   private:
    Sleeper& sleeper_;
  };

  explicit Sleeper(Source& source);

  /// Returns when `ready()` may hold, or there is something to poll. The caller is `Polling`.
  void sleep(FunctionRef<bool()> ready);

  void watch(int descriptor) { descriptors_.push_back({descriptor, POLLIN, 0}); }
  /// Like `watch`, for `arm`: bounds this sleep, for a source that has a timer running.
  void wake_within(int milliseconds) { longest_sleep_ms_ = std::min(longest_sleep_ms_, milliseconds); }
  void interrupt();

 private:
  struct Thread : Link<Thread> {
    FunctionRef<bool()> ready;
    sem_t* bell;  ///< Null for the watcher.
    bool woken = false;
  };
  class Asleep;

  void sleep_as_watcher(FunctionRef<bool()> ready);
  void sleep_until_woken(FunctionRef<bool()> ready);
  void wake_those_ready();
  void wake(Thread& thread);

  Source& source_;
  Descriptor interruption_;
  bool interrupted_ = false;
  bool has_watcher_ = false;
  int polling_ = 0;
  int longest_sleep_ms_ = 0;
  std::vector<pollfd> descriptors_;
  IntrusiveList<Thread> asleep_;
};

}  // namespace halyard
