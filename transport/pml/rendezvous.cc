#include "transport/pml/rendezvous.h"

#include <bit>
#include <optional>

#include "runtime/cpu.h"
#include "transport/pml/receiver.h"
#include "transport/pml/sender.h"

namespace halyard::pml {
namespace {

enum class Setting { measured, pipeline, split, get };
constexpr int methods = 3;

const Param<Setting> setting{{
    .name = "pml_rendezvous_method",
    .help = "How the body of a long message is copied: through a pipeline of fragments, half by each side, all by the "
            "receiver, or whichever is measured to be fastest. The pipeline serves where the others cannot",
    .default_value = Setting::measured,
    .choices = {{"auto", Setting::measured},
                {"pipeline", Setting::pipeline},
                {"split", Setting::split},
                {"get", Setting::get}},
    .level = 5,
    .scope = Scope::local,
}};

// Below this, reaching into another process costs more than the copy that it saves.
constexpr std::size_t smallest_direct_copy = 16 * KiB;

int class_of(std::size_t size, const btl::Region& remote, const btl::Region& local) {
  return 4 * static_cast<int>(std::bit_width(size)) + (remote.key != 0 ? 2 : 0) + (local.key != 0 ? 1 : 0);
}

}  // namespace

Rendezvous& Rendezvous::with(Peer& peer) {
  if (!peer.rendezvous) peer.rendezvous = std::make_unique<Rendezvous>(peer);
  return *peer.rendezvous;
}

void Rendezvous::add(Receive& receive, const wire::Begin& begin) {
  waiting_.push_back({&receive, begin});
  run();
}

void Rendezvous::run() {
  for (Active& active : active_) {
    if (active.receive != nullptr || waiting_.empty()) continue;
    active.peer = &peer_;
    active.receive = waiting_.front().receive;
    active.begin = waiting_.front().begin;
    waiting_.pop_front();
    start(active);
  }
}

void Rendezvous::choose(Active& active, const btl::Region& local) {
  const std::size_t size = active.receive->outcome.received;
  if (setting.get() != Setting::measured) {
    active.method = static_cast<Method>(static_cast<int>(setting.get()) - 1);
  } else if (size >= smallest_direct_copy) {
    active.chooser = &choosers_.try_emplace(class_of(size, active.begin.region, local), methods).first->second;
    active.method = static_cast<Method>(active.chooser->choice());
    active.started = now_ns();
  }
}

void Rendezvous::start(Active& active) {
  const layout::Buffer& buffer = active.receive->buffer;
  const wire::Begin& begin = active.begin;
  const std::size_t end = active.receive->outcome.received;
  wire::Reply reply{.send = begin.send, .receive = wire::token_of(*active.receive), .offset = begin.head, .end = end};

  active.method = Method::pipeline;
  active.chooser = nullptr;
  btl::RemoteMemory* const memory = peer_.endpoint().remote_memory();
  if (memory != nullptr && begin.region.address != 0 && buffer.is_contiguous() && memory->can_reach(begin.region)) {
    reply.region = memory->expose({buffer.base, end});
    choose(active, reply.region);
  }

  switch (active.method) {
    case Method::pipeline:
      reply.flags = wire::Reply::last;
      reply.region = {};
      return send_control(peer_, reply);
    case Method::get:
      return active.start_get(begin.head, end);
    case Method::split: {
      // The same process takes the same half in either direction, so data that goes to and fro stays in its caches.
      const std::size_t middle = begin.head + (end - begin.head) / 2 / cache_line * cache_line;
      const bool takes_front = peer_.id > own_id;
      (takes_front ? reply.offset : reply.end) = middle;
      reply.flags = wire::Reply::copies_direct;
      send_control(peer_, reply);
      return takes_front ? active.start_get(begin.head, middle) : active.start_get(middle, end);
    }
  }
}

void Rendezvous::Active::start_get(std::size_t offset, std::size_t end) {
  get_offset = offset;
  get_end = end;
  peer->endpoint().remote_memory()->get({receive->buffer.base + offset, end - offset}, begin.region, offset,
                                        btl::Order::none, *this);
}

void Rendezvous::Active::on_done(bool succeeded, btl::Order order) {
  wire::Reply reply{.flags = wire::Reply::last, .send = begin.send, .receive = wire::token_of(*receive)};
  if (succeeded) {
    reply.flags |= wire::Reply::copies_direct;
  } else {
    reply.offset = get_offset;
    reply.end = get_end;
  }
  send_control(*peer, reply, order);
  if (succeeded) note_landed(*peer, *receive, get_end - get_offset);
}

void Rendezvous::on_complete(Receive& receive) {
  Active& active = active_[active_[0].receive == &receive ? 0 : 1];
  active.receive = nullptr;
  if (!waiting_.empty()) schedule();
  if (active.chooser == nullptr) return;
  // Transfers that overlap are each charged the time since the one before ended.
  const std::int64_t began = std::max(active.started, last_completion_);
  last_completion_ = now_ns();
  active.chooser->record(static_cast<int>(active.method),
                         static_cast<float>(last_completion_ - began) / static_cast<float>(receive.outcome.received));
}

}  // namespace halyard::pml
