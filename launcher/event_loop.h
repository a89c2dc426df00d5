#pragma once

#include <event2/event.h>

#include <chrono>
#include <exception>
#include <functional>
#include <mutex>
#include <vector>

#include "runtime/owned.h"

namespace halyard::launcher {

using Action = std::function<void()>;
class EventLoop;

/// Calls an action from the loop. It may be disabled, but not destroyed, from within that action.
class Event : Pinned {
 public:
  void disable() { event_del(event_.get()); }

 protected:
  Event(EventLoop& loop, int descriptor, short conditions, Action action);
  void add(const timeval* timeout);

 private:
  EventLoop& loop_;
  Action action_;
  Owned<event, event_free> event_;
};

/// While enabled, acts whenever a descriptor is ready.
class DescriptorWatch : public Event {
 public:
  enum Condition : short { readable = EV_READ, writable = EV_WRITE };

  DescriptorWatch(EventLoop& loop, int descriptor, Condition condition, Action action);
  void enable() { add(nullptr); }
};

class Timer : public Event {
 public:
  Timer(EventLoop& loop, Action action);
  /// Acts once, after `delay`. Replaces an earlier start.
  void start(std::chrono::milliseconds delay);
};

/// The launcher's one thread of control. Only `post` may be called from another.
class EventLoop : Pinned {
 public:
  EventLoop();

  /// Returns after `stop`, or passes on what an action throws.
  void run();
  void stop();
  void post(Action action);
  /// Runs what has been posted so far, for a caller whose own news must come after it.
  void run_posted();

 private:
  friend class Event;

  Owned<event_base, event_base_free> base_;
  std::exception_ptr failure_;
  std::mutex mutex_;
  std::vector<Action> posted_;
  Descriptor doorbell_;
  DescriptorWatch doorbell_watch_;
};

}  // namespace halyard::launcher
