#pragma once

#include <cstdint>
#include <vector>

#include "runtime/owned.h"

namespace halyard::btl::tcp {

/// Tells the owners of sockets when those are ready.
class Poller {
 public:
  /// It has to outlive the `poll` in which it stops watching, and may be called once more in it.
  class Watcher : Pinned {
   public:
    virtual void on_ready(std::uint32_t events) = 0;

   protected:
    ~Watcher() = default;
  };

  /// A socket and the epoll events that are awaited on it.
  class Watched {
   public:
    Watched(Poller& poller, Descriptor socket, Watcher& watcher, std::uint32_t events);
    ~Watched() { release(); }

    int get() const { return socket_.get(); }
    explicit operator bool() const { return static_cast<bool>(socket_); }
    void await(std::uint32_t events);
    /// Says that it is in use. A few such sockets are taken out of epoll and asked directly, which spares each of
    /// their packets the wake-up.
    void favour();
    /// Stops watching. Closing alone would not, while a forked child has the socket too.
    Descriptor release();

   private:
    friend Poller;
    void control(int operation);
    void unfavour();

    Poller& poller_;
    Descriptor socket_;
    Watcher& watcher_;
    std::uint32_t events_;
    bool is_favoured_ = false;
  };

  Poller();

  /// Returns a descriptor that, until `disarm`, is readable while any socket is ready.
  int arm();
  void disarm() { is_armed_ = false; }
  /// Whether any socket was ready.
  bool poll();

 private:
  static constexpr std::size_t most_favoured = 4;

  bool poll_epoll();

  Descriptor epoll_;
  std::vector<Watched*> favoured_;
  bool is_armed_ = false;
};

void set_option(int socket, int level, int name, int value);

}  // namespace halyard::btl::tcp
