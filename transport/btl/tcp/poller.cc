#include "transport/btl/tcp/poller.h"

#include <sys/epoll.h>
#include <sys/socket.h>

#include <array>

#include "runtime/error.h"

namespace halyard::btl::tcp {

Poller::Watched::Watched(Poller& poller, Descriptor socket, Watcher& watcher, std::uint32_t events)
    : poller_(poller), socket_(std::move(socket)), watcher_(watcher), events_(events) {
  control(EPOLL_CTL_ADD);
}

void Poller::Watched::control(int operation) {
  epoll_event event{events_, {&watcher_}};
  if (epoll_ctl(poller_.descriptor(), operation, get(), &event) != 0) throw system_error("watch a socket");
}

void Poller::Watched::await(std::uint32_t events) {
  if (socket_ && std::exchange(events_, events) != events) control(EPOLL_CTL_MOD);
}

Descriptor Poller::Watched::release() {
  if (socket_) epoll_ctl(poller_.descriptor(), EPOLL_CTL_DEL, get(), nullptr);
  return std::move(socket_);
}

Poller::Poller() : epoll_(epoll_create1(EPOLL_CLOEXEC)) {
  if (!epoll_) throw system_error("make an epoll instance");
}

bool Poller::poll() {
  std::array<epoll_event, 32> events;
  const int count = epoll_wait(epoll_.get(), events.data(), events.size(), 0);
  for (int index = 0; index < count; ++index)
    static_cast<Watcher*>(events[index].data.ptr)->on_ready(events[index].events);
  return count > 0;
}

void set_option(int socket, int level, int name, int value) { ::setsockopt(socket, level, name, &value, sizeof value); }

}  // namespace halyard::btl::tcp
