#include "transport/btl/openib/handshaker.h"

#include <poll.h>

#include <algorithm>

#include "runtime/cpu.h"
#include "runtime/secret.h"
#include "transport/btl/openib/openib_params.h"

namespace halyard::btl::openib {
namespace {

constexpr std::int64_t ns_per_ms = 1'000'000;
constexpr std::int64_t first_pause_ns = 20 * ns_per_ms;
constexpr std::int64_t longest_pause_ns = 250 * ns_per_ms;
// A timer that is later than this was stopped with the whole job, which is not the peer's silence.
constexpr std::int64_t longest_lateness_ns = 1500 * ns_per_ms;
constexpr int goodbye_wait_ms = 20;

}  // namespace

Handshaker::Handshaker(const Adapter& adapter, SharedQueues& queues, int datagrams, PeerId self,
                       const PortContact& contact)
    : adapter_(adapter),
      queues_(queues),
      self_(self),
      datagrams_(adapter, queues.domain(), datagrams),
      contact_(contact) {
  static_assert(sizeof(Greeting) <= Datagrams::max_size && alignof(Greeting) == 1);
  contact_.secret = random_value<Secret>();
  contact_.datagram_queue = datagrams_.number();
  make_nonblocking(adapter.context->async_fd);
  thread_.start("halyard-openib", [this] { serve(); });
}

void Handshaker::order(const Command& command) {
  const std::lock_guard lock(mailboxes_);
  commands_.push_back(command);
  thread_.bell().ring();
}

void Handshaker::report(Event event) {
  const std::lock_guard lock(mailboxes_);
  events_.push_back(std::move(event));
  if (!has_events_.exchange(true)) events_bell_.ring();
}

std::vector<Handshaker::Event> Handshaker::take_events() {
  const std::lock_guard lock(mailboxes_);
  if (has_events_.exchange(false)) events_bell_.clear();
  return std::exchange(events_, {});
}

void Handshaker::serve() {
  try {
    while (!thread_.is_ending()) serve_once();
    say_goodbye();
  } catch (const std::exception& failure) {
    report({.kind = Event::Kind::port_lost, .trouble = failure.what()});
  }
}

void Handshaker::serve_once() {
  const int timeout = repeat_greetings();
  std::array<pollfd, 3> watched = {{{thread_.bell().descriptor(), POLLIN, 0},
                                    {datagrams_.descriptor(), POLLIN, 0},
                                    {adapter_.context->async_fd, POLLIN, 0}}};
  ::poll(watched.data(), watched.size(), timeout);
  if (watched[0].revents != 0) obey_commands();
  if (watched[1].revents != 0) datagrams_.receive([this](Bytes datagram) { hear(datagram); });
  if (watched[2].revents != 0) hear_device();
}

void Handshaker::obey_commands() {
  std::vector<Command> commands;
  {
    const std::lock_guard lock(mailboxes_);
    thread_.bell().clear();
    commands.swap(commands_);
  }
  for (const Command& command : commands) {
    Handshake& handshake = handshake_with(command.peer, command.remote);
    if (command.connects) {
      begin(handshake);
    } else if (handshake.stage != Stage::closed) {
      close(handshake);
      greet(handshake);
    }
  }
}

Handshaker::Handshake& Handshaker::handshake_with(PeerId peer, const PortContact& remote) {
  Handshake& handshake = handshakes_[{peer, remote.index}];
  handshake.peer = peer;
  handshake.remote = remote;
  return handshake;
}

/// Makes the queue pairs, unless that has been done.
void Handshaker::begin(Handshake& handshake) {
  if (handshake.stage != Stage::calling || handshake.connection.control.handle) return;
  try {
    handshake.connection = Connection::make(adapter_, queues_, handshake.remote, &handshake);
  } catch (const Error& error) {
    return fail(handshake, error.what());
  }
  handshake.address = handshake.connection.address(tickets_++);
  handshake.due_ns = now_ns();
  unfinished_.insert(&handshake);
}

void Handshaker::hear(Bytes datagram) {
  if (datagram.size() != sizeof(Greeting)) return;
  const auto greeting = load<Greeting>(datagram.data());
  if (!is_same_secret(greeting.receivers_secret, contact_.secret)) return;
  Handshake& handshake = handshake_with(greeting.sender, greeting.contact);
  if (greeting.stage == Stage::closed) return fail(handshake, "the peer has closed it");
  begin(handshake);
  advance(handshake, greeting);
  if (greeting.stage == Stage::up) return;
  greet(handshake);
  handshake.due_ns = std::max(handshake.due_ns, now_ns() + first_pause_ns);
}

void Handshaker::advance(Handshake& handshake, const Greeting& greeting) {
  if (handshake.stage == Stage::calling) {
    try {
      handshake.connection.join(adapter_, handshake.address, handshake.remote, greeting.address);
    } catch (const Error& error) {
      return fail(handshake, error.what());
    }
    handshake.stage = Stage::joined;
    report({.kind = Event::Kind::joined,
            .peer = handshake.peer,
            .remote = handshake.remote,
            .connection = std::move(handshake.connection),
            .own_ticket = handshake.address.ticket,
            .peers_ticket = greeting.address.ticket});
  }
  if (handshake.stage == Stage::joined && greeting.stage != Stage::calling) {
    handshake.stage = Stage::up;
    unfinished_.erase(&handshake);
    report({.kind = Event::Kind::confirmed, .peer = handshake.peer, .remote = handshake.remote});
  }
}

void Handshaker::greet(const Handshake& handshake) {
  const Greeting greeting{handshake.remote.secret, self_, contact_, handshake.address, handshake.stage};
  datagrams_.send(handshake.remote, bytes_of(greeting));
}

void Handshaker::close(Handshake& handshake) {
  handshake.stage = Stage::closed;
  unfinished_.erase(&handshake);
}

void Handshaker::fail(Handshake& handshake, std::string trouble) {
  if (handshake.stage == Stage::closed) return;
  close(handshake);
  report(
      {.kind = Event::Kind::lost, .peer = handshake.peer, .remote = handshake.remote, .trouble = std::move(trouble)});
}

/// Returns the milliseconds until the next is due, or -1.
int Handshaker::repeat_greetings() {
  const int patience_s = param::connect_timeout.get();
  std::int64_t next_ns = INT64_MAX;
  for (auto place = unfinished_.begin(); place != unfinished_.end();) {
    Handshake& handshake = **place++;
    if (const std::int64_t now = now_ns(); now >= handshake.due_ns) {
      handshake.waited_ns += handshake.pause_ns + std::min(now - handshake.due_ns, longest_lateness_ns);
      if (handshake.waited_ns >= patience_s * (1000 * ns_per_ms)) {
        const std::string& cause = datagrams_.trouble();
        fail(handshake, format("no answer in {} s (btl_openib_connect_timeout){}{}", patience_s,
                               cause.empty() ? "" : "; ", cause));
        continue;
      }
      handshake.pause_ns = std::clamp(2 * handshake.pause_ns, first_pause_ns, longest_pause_ns);
      handshake.due_ns = now + handshake.pause_ns;
      greet(handshake);
    }
    next_ns = std::min(next_ns, handshake.due_ns);
  }
  return next_ns == INT64_MAX ? -1 : static_cast<int>(std::max<std::int64_t>(next_ns - now_ns(), 0) / ns_per_ms) + 1;
}

void Handshaker::hear_device() {
  ibv_async_event event{};
  if (verbs().get_async_event(adapter_.context.get(), &event) != 0) {
    if (errno == EAGAIN) return;
    throw system_error("read the device's events");
  }
  const OwnedByVerb<ibv_async_event, &Verbs::ack_async_event> acknowledge(&event);
  const std::string trouble = format("the device reports: {}", verbs().event_type_str(event.event_type));
  switch (event.event_type) {
    // That alone loses no rail. One that is idle, or whose retries outlast the outage, carries on.
    case IBV_EVENT_PORT_ERR:
    case IBV_EVENT_PORT_ACTIVE:
      if (event.element.port_num == adapter_.port_number) is_port_down_ = event.event_type == IBV_EVENT_PORT_ERR;
      return;
    case IBV_EVENT_QP_FATAL:
    case IBV_EVENT_QP_REQ_ERR:
    case IBV_EVENT_QP_ACCESS_ERR:
      if (void* const handshake = event.element.qp->qp_context) fail(*static_cast<Handshake*>(handshake), trouble);
      return;
    case IBV_EVENT_CQ_ERR:
    case IBV_EVENT_SRQ_ERR:
    case IBV_EVENT_DEVICE_FATAL:
      throw Error("{}", trouble);
    default:
      return;
  }
}

/// Spares the peers the timeout by which they would otherwise learn that nobody is listening.
void Handshaker::say_goodbye() {
  const auto wait_until = [this](bool (Datagrams::*condition)() const) {
    for (pollfd watched{datagrams_.descriptor(), POLLIN, 0}; !(datagrams_.*condition)();) {
      if (::poll(&watched, 1, goodbye_wait_ms) <= 0) return false;
      datagrams_.receive([](Bytes) {});
    }
    return true;
  };
  obey_commands();
  for (auto& [key, handshake] : handshakes_) {
    if (std::exchange(handshake.stage, Stage::closed) == Stage::closed) continue;
    if (!wait_until(&Datagrams::has_room)) return;
    greet(handshake);
  }
  wait_until(&Datagrams::is_idle);
}

}  // namespace halyard::btl::openib
