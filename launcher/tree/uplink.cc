#include "launcher/tree/uplink.h"

#include <cerrno>

#include "launcher/tree/codec.h"
#include "runtime/error.h"

namespace halyard::launcher {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t backlog_limit = 1 * MiB;
constexpr std::chrono::milliseconds longest_backoff = 1s;

}  // namespace

Uplink::Uplink(EventLoop& loop, const Ticket& ticket, std::function<void(Envelope)> received,
               std::function<void(bool)> congested)
    : loop_(loop),
      patience_(ticket.patience_s),
      received_(std::move(received)),
      congested_(std::move(congested)),
      contact_(ticket.contact),
      dialler_(loop, ticket.node, ticket.secret, [this](Descriptor socket) { link_->attach(std::move(socket)); }) {
  call(0ms);
}

void Uplink::send(const Envelope& envelope) {
  link_->send(encode(envelope));
  check_congestion();
}

void Uplink::call(std::chrono::milliseconds delay) {
  Link::Listener listener{
      .received =
          [this](Envelope envelope) {
            const auto* redirect = std::get_if<Redirect>(&envelope.message);
            redirect != nullptr ? follow(*redirect) : received_(std::move(envelope));
          },
      .broken = [this](int error) { call_again(error); },
      .acknowledged = [this] { check_congestion(); },
  };
  link_ = std::make_unique<Link>(loop_, std::move(listener));
  dialler_.dial(contact_, patience_, delay);
}

void Uplink::follow(const Redirect& redirect) {
  link_->detach();
  contact_ = redirect.contact;
  if (redirect.after_a_while) backoff_ = std::min(backoff_ * 3 / 2, longest_backoff);
  loop_.post([this, delay = redirect.after_a_while ? backoff_ : 0ms] { call(delay); });
}

void Uplink::call_again(int error) {
  if (error == EPROTO) throw Error("the daemon above this one, or mpirun, sent a malformed message");
  // If the parent's kernel has closed the connection then the network works, and the parent is most likely dead.
  dialler_.dial(contact_, error == 0 ? 1s : is_reset(error) ? patience_after_reset : patience_, 10ms);
}

void Uplink::check_congestion() {
  const bool congested = link_->backlog() > backlog_limit;
  if (std::exchange(is_congested_, congested) != congested) congested_(congested);
}

}  // namespace halyard::launcher
