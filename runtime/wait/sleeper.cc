#include "runtime/wait/sleeper.h"

#include <sys/eventfd.h>

#include "runtime/error.h"
#include "runtime/wait/library_lock.h"

namespace halyard {
namespace {

// A sender publishes a message and then looks whether its receiver sleeps, with no fence between, which would cost
// every message more than the rest of the send. So the two can miss each other, but only for the nanoseconds that the
// message takes to become visible. The watcher closes that gap by looking once more after a short first sleep.
constexpr int first_sleep_ms = 1;
constexpr int later_sleep_ms = 1000;

Sleeper* the_sleeper = nullptr;

}  // namespace

/// Lists a thread as asleep, with the library lock let go.
class Sleeper::Asleep : Pinned {
 public:
  Asleep(Sleeper& sleeper, FunctionRef<bool()> ready, sem_t* bell) : sleeper_(sleeper), thread_{{}, ready, bell} {
    sleeper_.asleep_.push_back(thread_);
    --sleeper_.polling_;
    if (library_lock.is_threaded()) library_lock.set_before_release([] { the_sleeper->wake_those_ready(); });
  }
  ~Asleep() {
    sleeper_.asleep_.remove(thread_);
    if (!thread_.woken) ++sleeper_.polling_;
    if (library_lock.is_threaded() && sleeper_.asleep_.empty()) library_lock.set_before_release(nullptr);
  }

 private:
  Sleeper& sleeper_;
  Thread thread_;
};

Sleeper::Sleeper(Source& source) : source_(source), interruption_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
  if (!interruption_) throw system_error("make an eventfd to sleep on");
  the_sleeper = this;
}

void Sleeper::sleep(FunctionRef<bool()> ready) { has_watcher_ ? sleep_until_woken(ready) : sleep_as_watcher(ready); }

void Sleeper::sleep_as_watcher(FunctionRef<bool()> ready) {
  const auto stop_watching = [](Sleeper* self) {
    self->source_.disarm();
    self->has_watcher_ = false;
    if (eventfd_t count = 0; std::exchange(self->interrupted_, false)) eventfd_read(self->interruption_.get(), &count);
  };
  has_watcher_ = true;
  const std::unique_ptr<Sleeper, decltype(stop_watching)> watching(this);
  descriptors_.clear();
  longest_sleep_ms_ = later_sleep_ms;
  watch(interruption_.get());
  source_.arm(*this);
  for (int timeout = first_sleep_ms; !source_.poll() && !ready(); timeout = longest_sleep_ms_) {
    const Asleep asleep(*this, ready, nullptr);
    const LibraryLock::Released released(library_lock);
    if (::poll(descriptors_.data(), descriptors_.size(), timeout) != 0) return;
  }
}

void Sleeper::sleep_until_woken(FunctionRef<bool()> ready) {
  sem_t storage;
  sem_init(&storage, 0, 0);
  const Owned<sem_t, sem_destroy> bell(&storage);
  const Asleep asleep(*this, ready, bell.get());
  const LibraryLock::Released released(library_lock);
  sem_wait(bell.get());
}

void Sleeper::interrupt() {
  if (has_watcher_ && !std::exchange(interrupted_, true)) eventfd_write(interruption_.get(), 1);
}

void Sleeper::wake_those_ready() {
  for (Thread* thread = asleep_.front(); thread != nullptr; thread = asleep_.after(*thread)) {
    if (!thread->woken && thread->ready()) wake(*thread);
  }
  // Somebody has to keep an eye on the transports.
  if (!has_watcher_ && polling_ == 0) wake(*asleep_.front());
}

void Sleeper::wake(Thread& thread) {
  thread.woken = true;
  ++polling_;
  thread.bell == nullptr ? interrupt() : static_cast<void>(sem_post(thread.bell));
}

}  // namespace halyard
