#include "transport/btl/openib/service_thread.h"

#include <pthread.h>
#include <sys/eventfd.h>

#include <csignal>

#include "runtime/error.h"

namespace halyard::btl::openib {
namespace {

void restore_signals(const sigset_t* mask) { pthread_sigmask(SIG_SETMASK, mask, nullptr); }

}  // namespace

Bell::Bell() : event_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
  if (!event_) throw system_error("make an eventfd");
}

void Bell::ring() const { eventfd_write(event_.get(), 1); }

void Bell::clear() const {
  eventfd_t count = 0;
  eventfd_read(event_.get(), &count);
}

void ServiceThread::start(const char* name, std::function<void()> body) {
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  const Owned<sigset_t, restore_signals> restore(&before);
  thread_ = std::thread(std::move(body));
  pthread_setname_np(thread_.native_handle(), name);
}

ServiceThread::~ServiceThread() {
  if (!thread_.joinable()) return;
  is_ending_ = true;
  bell_.ring();
  thread_.join();
}

}  // namespace halyard::btl::openib
