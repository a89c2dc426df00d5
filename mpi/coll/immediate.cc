#include "mpi/coll/immediate.h"

namespace halyard::mpi::coll {

void Immediate::start_send(const pml::Address& to, const layout::Buffer& buffer) {
  sends_.push([&](pml::Send& send) { pml::start_send(send, to, buffer); });
}

void Immediate::send(const Partner& to, const Stream& data) {
  const layout::Buffer& buffer = data.buffer;
  if (!pml::try_send(to.address, buffer)) start_send(to.address, buffer);
}

void Immediate::receive(const Partner& from, const Stream& data) {
  const layout::Buffer& buffer = data.buffer;
  receives_.push([&](Incoming& receive) {
    receive.expected = buffer.size;
    pml::start_receive(receive, comm_.matcher(pml::Lane::collective), from.pattern, buffer);
  });
}

// A short message leaves first, and travels while the receive is posted. Nothing polls in between, so the partner's
// message cannot turn up unexpected because of it.
[[gnu::flatten]] void Immediate::exchange(const Partner& to, const Stream& sent, const Partner& from,
                                          const Stream& received) {
  const layout::Buffer& buffer = sent.buffer;
  const bool has_left = pml::try_send(to.address, buffer);
  receive(from, received);
  if (!has_left) start_send(to.address, buffer);
  wait();
}

Underway::Awaited Immediate::awaited() {
  if (!receives_.empty()) return {.receive = is_unmatched(receives_.top()) ? &receives_.top() : nullptr};
  return {.send = sends_.empty() || sends_.top().done ? nullptr : &sends_.top()};
}

void Immediate::cancel_transfers() {
  for (pml::Receive& receive : receives_.all()) pml::cancel(receive);
  for (pml::Send& send : sends_.all()) pml::cancel(send);
}

void Immediate::drain() {
  for (; !receives_.empty(); receives_.pop()) {
    pml::wait(receives_.top());
    sizes_.note(receives_.top().outcome, receives_.top().expected);
  }
  for (; !sends_.empty(); sends_.pop()) pml::wait(sends_.top());
}

}  // namespace halyard::mpi::coll
