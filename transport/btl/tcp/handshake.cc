#include "transport/btl/tcp/handshake.h"

#include <netinet/tcp.h>
#include <sys/epoll.h>
#include <sys/resource.h>

#include <algorithm>

#include "runtime/error.h"
#include "runtime/secret.h"

namespace halyard::btl::tcp {
namespace {

const Param<int> connect_timeout{{
    .name = "btl_tcp_connect_timeout",
    .help = "Seconds for which a peer's host may ignore a new connection. A peer that is merely busy does not count",
    .default_value = 15,
    .range = {1, 100'000},
    .level = 4,
    .scope = Scope::local,
}};

struct Hello {
  Secret knock;
  LittleEndian<PeerId> from;
  std::uint8_t rail;
};

// Past this many callers that have not said who they are, the oldest is dropped. A rank that computes between its call
// and its hello looks like such a one, so it calls again.
constexpr int most_strangers = 64;
constexpr int most_redials = 100;

/// Past the soft limit on descriptors it raises that, since a rank may need one for each peer.
Descriptor make_socket(const auto& make) {
  Descriptor socket(make());
  if (socket || errno != EMFILE) return socket;
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  if (std::exchange(limit.rlim_cur, limit.rlim_max) == limit.rlim_max || setrlimit(RLIMIT_NOFILE, &limit) != 0) {
    throw Error("cannot open another connection: all {} descriptors are in use", limit.rlim_max)
        .note("raise ulimit -n; tcp needs one for each rail to each peer");
  }
  return Descriptor(make());
}

Descriptor make_socket_for(const IpAddress& address) {
  return make_socket([&] { return ::socket(address.family(), SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0); });
}

/// While a handshake waits for a busy peer, the kernel checks that its host is still there.
void watch_host(int socket, bool watches) {
  set_option(socket, IPPROTO_TCP, TCP_USER_TIMEOUT, watches ? connect_timeout.get() * 1000 : 0);
  set_option(socket, SOL_SOCKET, SO_KEEPALIVE, watches ? 1 : 0);
  if (!watches) return;
  set_option(socket, IPPROTO_TCP, TCP_KEEPIDLE, 2);
  set_option(socket, IPPROTO_TCP, TCP_KEEPINTVL, 2);
  set_option(socket, IPPROTO_TCP, TCP_NODELAY, 1);
}

std::string describe(const RailPlan::Path& path, const Callee& callee, std::string_view trouble) {
  const std::uint16_t port = callee.peers_contact().port_for(path.to);
  return format("{}{} port {} ({})", path.from ? path.from->text() + " to " : "", path.to.text(), port, trouble);
}

}  // namespace

class Switchboard::Listener final : Poller::Watcher {
 public:
  Listener(Switchboard& board, Descriptor socket)
      : board_(board), socket_(board.poller_, std::move(socket), *this, EPOLLIN) {}

 private:
  void on_ready(std::uint32_t /*events*/) override {
    Descriptor caller =
        make_socket([&] { return ::accept4(socket_.get(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC); });
    if (caller) board_.admit(std::move(caller));
  }

  Switchboard& board_;
  Poller::Watched socket_;
};

class Switchboard::Handshake final : public Poller::Watcher {
 public:
  enum class Awaits { connection, answer, hello, choice };

  Handshake(Switchboard& board, Descriptor socket)
      : board_(board), socket_(board.poller_, std::move(socket), *this, EPOLLIN), awaits_(Awaits::hello) {}
  Handshake(Switchboard& board, Descriptor socket, Callee& callee, const RailPlan::Path& path, int redials)
      : board_(board),
        socket_(board.poller_, std::move(socket), *this, EPOLLOUT),
        awaits_(Awaits::connection),
        callee_(&callee),
        path_(path),
        redials_(redials) {}

  bool has_ended() const { return !socket_; }
  bool is_stranger() const { return !has_ended() && callee_ == nullptr; }
  bool is_for(const Callee& callee) const { return !has_ended() && callee_ == &callee; }

  Descriptor end() {
    board_.has_ended_ = true;
    return socket_.release();
  }

  void on_ready(std::uint32_t /*events*/) override {
    if (has_ended()) return;
    switch (awaits_) {
      case Awaits::connection:
        return say_hello();
      case Awaits::answer:
        if (!read(sizeof(Secret))) return;
        return is_same_secret(load<Secret>(bytes_.data()), callee_->peers_contact().answer)
                   ? settle()
                   : fail("another program answers");
      case Awaits::hello:
        return read(sizeof(Hello)) ? answer(load<Hello>(bytes_.data())) : void();
      case Awaits::choice:
        return read(1) ? succeed() : void();
    }
  }

 private:
  /// Whether `size` bytes are here. It reads no further, as fragments may follow.
  bool read(std::size_t size) {
    const ssize_t count = ::recv(socket_.get(), &bytes_[filled_], size - filled_, 0);
    if (count == 0 || (count < 0 && errno != EAGAIN)) {
      const bool was_dropped = count == 0 || errno == ECONNRESET;
      fail(count == 0 ? "closed by the other side" : std::strerror(errno), was_dropped && awaits_ == Awaits::answer);
    }
    if (count <= 0 || (filled_ += count) < size) return false;
    filled_ = 0;
    return true;
  }

  /// A new socket has room for these few bytes. On one that failed to connect, this gets the reason.
  bool write(Bytes bytes) {
    if (::send(socket_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL) == std::ssize(bytes)) return true;
    fail(std::strerror(errno), awaits_ == Awaits::connection && (errno == EPIPE || errno == ECONNRESET));
    return false;
  }

  void say_hello() {
    if (!write(bytes_of(Hello{callee_->peers_contact().knock, board_.self_, callee_->index()}))) return;
    awaits_ = Awaits::answer;
    socket_.await(EPOLLIN);
  }

  void answer(const Hello& hello) {
    Callee* const callee =
        is_same_secret(hello.knock, board_.contact_.knock) ? board_.find_(hello.from, hello.rail) : nullptr;
    if (callee == nullptr || !callee->wants_connection()) return void(end());
    callee_ = callee;
    watch_host(socket_.get(), true);
    if (write(bytes_of(board_.contact_.answer))) settle();
  }

  /// Both sides now know each other.
  void settle() {
    awaits_ = Awaits::choice;
    if (board_.self_ < callee_->peer() && write(bytes_of(std::byte{1}))) succeed();
  }

  void succeed() {
    Descriptor socket = end();
    board_.hang_up_on(*callee_);
    watch_host(socket.get(), false);
    callee_->on_connected(std::move(socket));
  }

  void fail(std::string_view trouble, bool may_redial = false) {
    end();
    if (callee_ == nullptr) return;
    if (path_ && may_redial && redials_ < most_redials) {
      board_.dial(*callee_, *path_, redials_ + 1);
    } else if (path_) {
      callee_->troubles.push_back(describe(*path_, *callee_, trouble));
    }
    board_.give_up_if_hopeless(*callee_);
  }

  Switchboard& board_;
  Poller::Watched socket_;
  Awaits awaits_;
  Callee* callee_ = nullptr;
  std::optional<RailPlan::Path> path_;  ///< If this side has called.
  int redials_ = 0;
  std::array<std::byte, sizeof(Hello)> bytes_{};
  std::size_t filled_ = 0;
};

Switchboard::Switchboard(Poller& poller, PeerId self, const Contact::Head& contact, Find find)
    : poller_(poller), self_(self), contact_(contact), find_(std::move(find)) {}

Switchboard::~Switchboard() = default;

std::uint16_t Switchboard::listen(const IpAddress& address, int first_port, int port_count) {
  const int last_port = first_port == 0 ? 0 : std::min(first_port + port_count - 1, 65535);
  for (int port = first_port; port <= last_port; ++port) {
    Descriptor socket = make_socket_for(address);
    if (!socket && errno == EAFNOSUPPORT) return 0;
    if (address.version == 6) set_option(socket.get(), IPPROTO_IPV6, IPV6_V6ONLY, 1);
    if (port != 0) set_option(socket.get(), SOL_SOCKET, SO_REUSEADDR, 1);
    SocketAddress bound = address.with_port(port);
    if (::bind(socket.get(), bound.get(), bound.size) != 0 || ::listen(socket.get(), SOMAXCONN) != 0) {
      if (errno == EADDRINUSE) continue;
      throw system_error(format("listen on {} port {}", address.text(), port));
    }
    ::getsockname(socket.get(), bound.get(), &bound.size);
    listeners_.emplace_back(*this, std::move(socket));
    return bound.port();
  }
  throw Error("no TCP port from {} to {} is free", first_port, last_port)
      .note("each rank of a host needs one; see btl_tcp_port_min_v{0} and btl_tcp_port_range_v{0}",
            int{address.version});
}

void Switchboard::admit(Descriptor socket) {
  if (std::ranges::count_if(handshakes_, &Handshake::is_stranger) >= most_strangers) {
    std::ranges::find_if(handshakes_, &Handshake::is_stranger)->end();
  }
  handshakes_.emplace_back(*this, std::move(socket)).on_ready(EPOLLIN);
}

void Switchboard::call(Callee& callee, const std::vector<RailPlan::Path>& paths) {
  for (const RailPlan::Path& path : paths) dial(callee, path, 0);
  give_up_if_hopeless(callee);
}

void Switchboard::dial(Callee& callee, const RailPlan::Path& path, int redials) {
  Descriptor socket = make_socket_for(path.to);
  watch_host(socket.get(), true);
  set_option(socket.get(), IPPROTO_IP, IP_BIND_ADDRESS_NO_PORT, 1);
  const SocketAddress from = path.from.value_or(IpAddress::any(path.to.version)).with_port(0);
  const SocketAddress to = path.to.with_port(callee.peers_contact().port_for(path.to));
  if (::bind(socket.get(), from.get(), from.size) == 0 &&
      (::connect(socket.get(), to.get(), to.size) == 0 || errno == EINPROGRESS)) {
    handshakes_.emplace_back(*this, std::move(socket), callee, path, redials);
  } else {
    callee.troubles.push_back(describe(path, callee, std::strerror(errno)));
  }
}

void Switchboard::give_up_if_hopeless(Callee& callee) {
  if (std::ranges::none_of(handshakes_, [&](const Handshake& each) { return each.is_for(callee); }))
    callee.on_unreachable();
}

void Switchboard::hang_up_on(const Callee& callee) {
  for (Handshake& handshake : handshakes_) {
    if (handshake.is_for(callee)) handshake.end();
  }
}

void Switchboard::forget_ended() {
  has_ended_ = false;
  handshakes_.remove_if([](const Handshake& handshake) { return handshake.has_ended(); });
}

}  // namespace halyard::btl::tcp
