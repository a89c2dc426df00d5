#include "transport/btl/tcp/poller.h"

#include <poll.h>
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
  if (epoll_ctl(poller_.epoll_.get(), operation, get(), &event) != 0) throw system_error("watch a socket");
}

void Poller::Watched::await(std::uint32_t events) {
  if (socket_ && std::exchange(events_, events) != events && !is_favoured_) control(EPOLL_CTL_MOD);
}

void Poller::Watched::favour() {
  if (is_favoured_ || poller_.is_armed_ || poller_.favoured_.size() == most_favoured) return;
  control(EPOLL_CTL_DEL);
  is_favoured_ = true;
  poller_.favoured_.push_back(this);
}

void Poller::Watched::unfavour() {
  is_favoured_ = false;
  std::erase(poller_.favoured_, this);
}

Descriptor Poller::Watched::release() {
  if (is_favoured_) {
    unfavour();
  } else if (socket_) {
    epoll_ctl(poller_.epoll_.get(), EPOLL_CTL_DEL, get(), nullptr);
  }
  return std::move(socket_);
}

Poller::Poller() : epoll_(epoll_create1(EPOLL_CLOEXEC)) {
  if (!epoll_) throw system_error("make an epoll instance");
}

int Poller::arm() {
  is_armed_ = true;
  while (!favoured_.empty()) {
    favoured_.back()->control(EPOLL_CTL_ADD);
    favoured_.back()->unfavour();
  }
  return epoll_.get();
}

bool Poller::poll() {
  static_assert(POLLIN == EPOLLIN && POLLOUT == EPOLLOUT);
  const std::size_t count = favoured_.size();
  if (count == 0) return poll_epoll();
  std::array<pollfd, most_favoured + 1> sockets;
  std::array<Watcher*, most_favoured> watchers;
  for (std::size_t index = 0; index < count; ++index) {
    sockets[index] = {favoured_[index]->get(), static_cast<short>(favoured_[index]->events_), 0};
    watchers[index] = &favoured_[index]->watcher_;
  }
  sockets[count] = {epoll_.get(), POLLIN, 0};
  if (::poll(sockets.data(), count + 1, 0) <= 0) return false;
  for (std::size_t index = 0; index < count; ++index) {
    if (sockets[index].revents != 0) watchers[index]->on_ready(sockets[index].revents);
  }
  if (sockets[count].revents != 0) poll_epoll();
  return true;
}

bool Poller::poll_epoll() {
  std::array<epoll_event, 32> events;
  const int count = epoll_wait(epoll_.get(), events.data(), events.size(), 0);
  for (int index = 0; index < count; ++index)
    static_cast<Watcher*>(events[index].data.ptr)->on_ready(events[index].events);
  return count > 0;
}

void set_option(int socket, int level, int name, int value) { ::setsockopt(socket, level, name, &value, sizeof value); }

}  // namespace halyard::btl::tcp
