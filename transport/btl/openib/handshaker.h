#pragma once

#include <mutex>
#include <set>

#include "transport/btl/btl.h"
#include "transport/btl/openib/datagrams.h"
#include "transport/btl/openib/rc_connection.h"
#include "transport/btl/openib/service_thread.h"

namespace halyard::btl::openib {

/// Makes one port's connections, on a thread of its own. No adapter acknowledges a datagram, so only a thread that
/// answers while its rank computes can tell a busy peer from a dead path. It also hears the device's events.
///
/// Both ends do the same, whoever started: repeat a greeting until the other says that it is joined, and answer each
/// greeting that asks for it. Two that start at once therefore make one connection.
///
/// The thread shares nothing with the rest but two mailboxes.
class Handshaker : Pinned {
 public:
  struct Event {
    enum class Kind {
      joined,     ///< With the connection. It is in the mailbox before the peer can send anything on it.
      confirmed,  ///< The other end is joined too.
      lost,
      port_lost,
    };

    Kind kind;
    PeerId peer = 0;
    PortContact remote = {};
    Connection connection = {};
    std::uint32_t own_ticket = 0;
    std::uint32_t peers_ticket = 0;
    std::string trouble = {};
  };

  /// `contact` lacks only what is made here.
  Handshaker(const Adapter& adapter, SharedQueues& queues, int datagrams, PeerId self, const PortContact& contact);

  const PortContact& contact() const { return contact_; }
  void connect(PeerId peer, const PortContact& remote) { order({peer, remote, true}); }
  /// Tells the peer, if a datagram gets through, and refuses it from then on. Destruction does so for all.
  void hang_up(PeerId peer, const PortContact& remote) { order({peer, remote, false}); }

  bool has_events() const { return has_events_.load(std::memory_order_relaxed); }
  /// Readable while `has_events`.
  int descriptor() const { return events_bell_.descriptor(); }
  std::vector<Event> take_events();
  bool is_port_down() const { return is_port_down_; }

 private:
  enum class Stage : std::uint8_t { calling, joined, up, closed };

  struct Command {
    PeerId peer;
    PortContact remote;
    bool connects;
  };
  struct Greeting {
    Secret receivers_secret;
    LittleEndian<PeerId> sender;
    PortContact contact;
    ConnectionAddress address;
    Stage stage;
  };
  struct Handshake {
    PeerId peer = 0;
    PortContact remote = {};
    Stage stage = Stage::calling;
    Connection connection;
    ConnectionAddress address = {};
    std::int64_t pause_ns = 0;
    std::int64_t due_ns = 0;
    std::int64_t waited_ns = 0;
  };

  void order(const Command& command);
  void report(Event event);

  // The rest runs on the thread.
  void serve();
  void serve_once();
  void obey_commands();
  void hear(Bytes datagram);
  void hear_device();
  int repeat_greetings();
  void say_goodbye();
  Handshake& handshake_with(PeerId peer, const PortContact& remote);
  void begin(Handshake& handshake);
  void advance(Handshake& handshake, const Greeting& greeting);
  void greet(const Handshake& handshake);
  void close(Handshake& handshake);
  void fail(Handshake& handshake, std::string trouble);

  const Adapter& adapter_;
  SharedQueues& queues_;
  PeerId self_;
  Datagrams datagrams_;
  PortContact contact_;
  std::map<std::pair<PeerId, std::uint8_t>, Handshake> handshakes_;
  std::set<Handshake*> unfinished_;
  std::uint32_t tickets_ = 0;
  std::atomic<bool> is_port_down_ = false;

  std::mutex mailboxes_;
  std::vector<Command> commands_;
  std::vector<Event> events_;
  std::atomic<bool> has_events_ = false;
  Bell events_bell_;

  ServiceThread thread_;
};

}  // namespace halyard::btl::openib
