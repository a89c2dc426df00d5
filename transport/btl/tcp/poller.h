#pragma once

#include <cstdint>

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
    /// Stops watching. Closing alone would not, while a forked child has the socket too.
    Descriptor release();

   private:
    void control(int operation);

    Poller& poller_;
    Descriptor socket_;
    Watcher& watcher_;
    std::uint32_t events_;
  };

  Poller();

  /// Readable while any socket is ready.
  int descriptor() const { return epoll_.get(); }
  /// Whether any was.
  bool poll();

 private:
  Descriptor epoll_;
};

void set_option(int socket, int level, int name, int value);

}  // namespace halyard::btl::tcp
