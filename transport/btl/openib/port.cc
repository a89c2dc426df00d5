#include "transport/btl/openib/port.h"

#include <algorithm>

namespace halyard::btl::openib {
namespace {

constexpr int completions_per_poll = 16;

PortContact describe(const Adapter& adapter, const BufferPlan& plan, std::size_t index, bool does_rdma) {
  PortContact contact{};
  std::ranges::copy(adapter.gid.gid.raw, contact.gid.begin());
  contact.bandwidth = adapter.bandwidth();
  contact.largest_payload = static_cast<std::uint32_t>(plan.largest_payload);
  contact.lid = adapter.port.lid;
  contact.fabric = adapter.fabric;
  contact.mtu = static_cast<std::uint8_t>(adapter.port.active_mtu);
  contact.reads = reads_served_by(adapter);
  contact.index = static_cast<std::uint8_t>(index);
  contact.is_near = adapter.is_near;
  contact.is_soft_roce = adapter.is_soft_roce;
  contact.does_rdma = does_rdma;
  adapter.name.copy(contact.name.data(), contact.name.size());
  return contact;
}

}  // namespace

Port::Port(Adapter adapter, std::size_t index, std::size_t lockable, const JobInfo& job, Registrations* registrations)
    : adapter_(std::move(adapter)),
      plan_(BufferPlan::within(lockable, adapter_)),
      queues_(adapter_, plan_, job.size),
      registrations_(registrations),
      handshaker_(adapter_, queues_, plan_.datagrams, job.self.rank,
                  describe(adapter_, plan_, index, registrations != nullptr)) {}

RcRail& Port::rail_to(PeerId peer, const PortContact& remote) {
  return rails_.try_emplace({peer, remote.index}, *this, peer, remote).first->second;
}

void Port::connect(RcRail& rail, const PortContact& remote) {
  trouble_.empty() ? handshaker_.connect(rail.peer(), remote) : rail.lose(trouble_);
}

void Port::note_end(RcRail& rail, const PortContact& remote) {
  handshaker_.hang_up(rail.peer(), remote);
  ended_.push_back(&rail);
  needs_attention_ = true;
}

bool Port::poll(Sink& sink) {
  const bool any = take_completions(sink) != 0;
  // Reposting waits for an idle moment, and so stays out of the way of a reply.
  if (!any && queues_.has_spent_buffers()) queues_.repost();
  if (!needs_attention_ && !handshaker_.has_events()) [[likely]]
    return any;
  attend(sink);
  return true;
}

[[gnu::always_inline]] inline int Port::take_completions(Sink& sink) {
  std::array<ibv_wc, completions_per_poll> completions;
  const int count = std::max(ibv_poll_cq(queues_.completions().get(), completions_per_poll, completions.data()), 0);
  for (const ibv_wc& completion : std::span(completions.data(), count)) {
    if (SharedQueues::is_receive(completion)) {
      // The failure of a receive is its sender's too, who will act on it.
      if (completion.status == IBV_WC_SUCCESS) deliver(completion, sink);
      queues_.recycle(completion);
    } else {
      SendQueue& queue = SendQueue::of(completion);
      queue.rail().complete(queue, completion.status);
    }
  }
  return count;
}

[[gnu::always_inline]] inline void Port::deliver(const ibv_wc& completion, Sink& sink) {
  const Label label = Label::unpack(completion.imm_data);
  RcRail* rail = label.ticket < by_ticket_.size() ? by_ticket_[label.ticket] : nullptr;
  if (rail == nullptr || rail->state() != Rail::State::up) [[unlikely]] {
    rail = find_sender(label.ticket);
    if (rail == nullptr) return;
  }
  const Bytes fragment(queues_.buffer_of(completion), completion.byte_len);
  const std::size_t header_size = std::min<std::size_t>(label.header_size, fragment.size());
  sink.on_fragment(rail->peer(), fragment.first(header_size), fragment.subspan(header_size));
}

/// A first fragment can overtake the news of its connection. Null if the rail is lost.
RcRail* Port::find_sender(std::uint32_t ticket) {
  take_events();
  RcRail* const rail = ticket < by_ticket_.size() ? by_ticket_[ticket] : nullptr;
  if (rail == nullptr) return nullptr;
  rail->come_up();
  return rail->state() == Rail::State::up ? rail : nullptr;
}

void Port::take_events() {
  using Kind = Handshaker::Event::Kind;
  for (Handshaker::Event& event : handshaker_.take_events()) {
    needs_attention_ = true;
    if (event.kind == Kind::port_lost) {
      trouble_ = event.trouble;
      for (auto& [key, rail] : rails_) {
        if (rail.state() != Rail::State::idle) doomed_.emplace_back(&rail, trouble_);
      }
      continue;
    }
    RcRail& rail = rail_to(event.peer, event.remote);
    if (event.kind == Kind::joined) {
      by_ticket_.resize(std::max<std::size_t>(by_ticket_.size(), event.own_ticket + 1));
      by_ticket_[event.own_ticket] = &rail;
      rail.adopt(std::move(event.connection), event.peers_ticket);
    } else if (event.kind == Kind::confirmed) {
      rail.come_up();
    } else {
      doomed_.emplace_back(&rail, std::move(event.trouble));
    }
  }
}

void Port::attend(Sink& sink) {
  take_events();
  needs_attention_ = false;
  if (const auto doomed = std::exchange(doomed_, {}); !doomed.empty()) {
    // What a peer sent before it said goodbye is still to be delivered.
    for (int left = queues_.completion_entries(); left > 0 && take_completions(sink) != 0;)
      left -= completions_per_poll;
    for (const auto& [rail, trouble] : doomed) rail->lose(trouble);
  }
  for (RcRail* rail : std::exchange(ended_, {})) rail->report_end(sink);
}

void Port::arm(Sleeper& sleeper) {
  if (trouble_.empty()) queues_.completions().arm();
  sleeper.watch(queues_.completions().descriptor());
  sleeper.watch(handshaker_.descriptor());
  if (queues_.is_starved()) sleeper.wake_within(SharedQueues::starvation_ms);
}

bool Port::settle() {
  bool is_settled = true;
  for (auto& [key, rail] : rails_) is_settled &= rail.settle();
  return is_settled;
}

}  // namespace halyard::btl::openib
