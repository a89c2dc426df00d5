#include "launcher/event_loop.h"

#include <sys/eventfd.h>

#include "runtime/error.h"

namespace halyard::launcher {
namespace {

event_base* new_base() {
  const Owned<event_config, event_config_free> config(event_config_new());
  // Standard input may be a file or /dev/null, which epoll refuses and poll takes.
  event_config_require_features(config.get(), EV_FEATURE_FDS);
  event_config_set_flag(config.get(), EVENT_BASE_FLAG_NOLOCK | EVENT_BASE_FLAG_IGNORE_ENV |
                                          EVENT_BASE_FLAG_NO_CACHE_TIME | EVENT_BASE_FLAG_PRECISE_TIMER);
  event_base* base = event_base_new_with_config(config.get());
  if (base == nullptr) throw system_error("start the event loop");
  return base;
}

Descriptor new_doorbell() {
  Descriptor doorbell(::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK));
  if (!doorbell) throw system_error("make an event descriptor");
  return doorbell;
}

}  // namespace

Event::Event(EventLoop& loop, int descriptor, short conditions, Action action)
    : loop_(loop), action_(std::move(action)) {
  const auto act = [](evutil_socket_t, short, void* erased) {
    Event& self = *static_cast<Event*>(erased);
    try {
      self.action_();
    } catch (...) {  // An exception must not unwind through libevent.
      self.loop_.failure_ = std::current_exception();
      self.loop_.stop();
    }
  };
  event_.reset(event_new(loop.base_.get(), descriptor, conditions, act, this));
  if (!event_) throw system_error("make an event");
}

void Event::add(const timeval* timeout) {
  if (event_add(event_.get(), timeout) != 0) throw system_error("wait for an event");
}

DescriptorWatch::DescriptorWatch(EventLoop& loop, int descriptor, Condition condition, Action action)
    : Event(loop, descriptor, static_cast<short>(condition | EV_PERSIST), std::move(action)) {}

Timer::Timer(EventLoop& loop, Action action) : Event(loop, -1, 0, std::move(action)) {}

void Timer::start(std::chrono::milliseconds delay) {
  const timeval timeout{.tv_sec = delay.count() / 1000, .tv_usec = delay.count() % 1000 * 1000};
  add(&timeout);
}

EventLoop::EventLoop()
    : base_(new_base()),
      doorbell_(new_doorbell()),
      doorbell_watch_(*this, doorbell_.get(), DescriptorWatch::readable, [this] {
        eventfd_t rings = 0;
        ::eventfd_read(doorbell_.get(), &rings);
        run_posted();
      }) {
  doorbell_watch_.enable();
}

void EventLoop::run() {
  if (event_base_dispatch(base_.get()) < 0) throw system_error("run the event loop");
  if (failure_) std::rethrow_exception(failure_);
}

void EventLoop::stop() { event_base_loopbreak(base_.get()); }

void EventLoop::post(Action action) {
  std::unique_lock lock(mutex_);
  const bool already_rung = !posted_.empty();
  posted_.push_back(std::move(action));
  lock.unlock();
  if (!already_rung) ::eventfd_write(doorbell_.get(), 1);
}

void EventLoop::run_posted() {
  std::unique_lock lock(mutex_);
  const std::vector<Action> actions = std::exchange(posted_, {});
  lock.unlock();
  for (const Action& action : actions) action();
}

}  // namespace halyard::launcher
