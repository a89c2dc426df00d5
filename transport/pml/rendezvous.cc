#include "transport/pml/rendezvous.h"

#include <bit>
#include <optional>

#include "runtime/cpu.h"
#include "transport/pml/receiver.h"
#include "transport/pml/sender.h"

namespace halyard::pml {
namespace {

using wire::Method;

enum class Setting { measured, pipeline, split, get, put };
constexpr int methods = 3;
// A direct copy leaves lines in the wrong core's cache, which costs the application time that is not measured.
constexpr float margin = 1.15F;

const Param<Setting> setting{{
    .name = "pml_rendezvous_method",
    .help = "How the body of a long message is copied: through a pipeline of fragments, half by each side, all by the "
            "receiver, all by the sender, or whichever is measured to be fastest. A network puts where it cannot get, "
            "and in place of split. The pipeline serves where the others cannot",
    .default_value = Setting::measured,
    .choices = {{"auto", Setting::measured},
                {"pipeline", Setting::pipeline},
                {"split", Setting::split},
                {"get", Setting::get},
                {"put", Setting::put}},
    .level = 5,
    .scope = Scope::local,
}};

// Below this, reaching into another process costs more than the copy that it saves.
constexpr std::size_t smallest_direct_copy = 16 * KiB;

std::uint8_t class_of(std::size_t size, const btl::Region& remote, const btl::Region& local) {
  return static_cast<std::uint8_t>(4 * std::bit_width(size) + (remote.key != 0 ? 2 : 0) + (local.key != 0 ? 1 : 0));
}

}  // namespace

Rendezvous& Rendezvous::with(Peer& peer) {
  if (!peer.rendezvous) peer.rendezvous = std::make_unique<Rendezvous>(peer);
  return *peer.rendezvous;
}

bool Rendezvous::is_for_get(const Receive& receive, const wire::Begin& begin) const {
  return (setting.get() == Setting::measured || setting.get() == Setting::get) && begin.region.address != 0 &&
         receive.buffer.is_contiguous() && peer_.route->can_get() &&
         peer_.route->remote_memory()->can_reach(begin.region);
}

bool Rendezvous::is_for_striper(const Receive& receive, const wire::Begin& begin) const {
  return peer_.route != nullptr && setting.get() != Setting::pipeline && begin.is_contiguous &&
         receive.buffer.is_contiguous() && !is_for_get(receive, begin);
}

void Rendezvous::add(Receive& receive, const wire::Begin& begin) {
  peer_.endpoint();  // Which tells whether there is a route.
  if (is_for_striper(receive, begin)) {
    if (!striper_) striper_.emplace(peer_, *peer_.route);
    ++striped_;
    return striper_->add(receive, begin);
  }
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

Rendezvous::Class& Rendezvous::class_numbered(int number) {
  return classes_.try_emplace(number, Class{btl::Chooser(methods, margin)}).first->second;
}

// With traffic both ways, each side's method colours the other's timings, and two that chose apart could hold each
// other in a bad choice. So the higher rank does as the lower does, for as long as that keeps receiving such messages.
void Rendezvous::note_peers_choice(const wire::Reply& reply) {
  if (peer_.id >= own_id) return;
  Class& shared = class_numbered(reply.message_class);
  shared.peers_method = reply.method;
  shared.uses_of_peers_method = 4;
}

void Rendezvous::choose(Active& active, const btl::Region& local) {
  const std::size_t size = active.receive->outcome.received;
  if (size < smallest_direct_copy && setting.get() == Setting::measured) return;
  active.message_class = class_of(size, active.begin.region, local);
  if (setting.get() != Setting::measured) {
    active.method = static_cast<Method>(static_cast<int>(setting.get()) - 1);
  } else if (Class& like = class_numbered(active.message_class); like.uses_of_peers_method > 0) {
    --like.uses_of_peers_method;
    active.method = like.peers_method;
  } else {
    active.chooser = &like.chooser;
    active.method = static_cast<Method>(like.chooser.choice());
    active.started = now_ns();
  }
}

void Rendezvous::start(Active& active) {
  const layout::Buffer& buffer = active.receive->buffer;
  const wire::Begin& begin = active.begin;
  const std::size_t end = active.receive->outcome.received;

  active.method = Method::pipeline;
  active.message_class = 0;
  active.chooser = nullptr;
  btl::Region local;
  btl::RemoteMemory* const memory = peer_.endpoint().remote_memory();
  if (peer_.route != nullptr) {
    if (is_for_get(*active.receive, begin)) active.method = Method::get;
  } else if (memory != nullptr && begin.region.address != 0 && buffer.is_contiguous() &&
             memory->can_reach(begin.region)) {
    local = memory->expose({buffer.base, end});
    choose(active, local);
  }

  wire::Reply reply = active.reply();
  reply.offset = begin.head;
  reply.end = end;
  switch (active.method) {
    case Method::pipeline:
      return send_control(peer_, reply);
    case Method::get:
      return active.start_get(begin.head, end);
    case Method::put:
      reply.region = memory->expose_for_put({buffer.base + begin.head, end - begin.head});
      return send_control(peer_, reply);
    case Method::split: {
      // The same process takes the same half in either direction, so data that goes to and fro stays in its caches.
      const std::size_t middle = begin.head + (end - begin.head) / 2 / cache_line * cache_line;
      const bool takes_front = peer_.id > own_id;
      (takes_front ? reply.offset : reply.end) = middle;
      reply.is_last = false;
      reply.region = local;
      send_control(peer_, reply);
      return takes_front ? active.start_get(begin.head, middle) : active.start_get(middle, end);
    }
  }
}

wire::Reply Rendezvous::Active::reply() const {
  return {.method = method, .message_class = message_class, .send = begin.send, .receive = wire::token_of(*receive)};
}

void Rendezvous::Active::start_get(std::size_t offset, std::size_t end) {
  get_offset = offset;
  get_end = end;
  peer->endpoint().remote_memory()->get({receive->buffer.base + offset, end - offset}, begin.region, offset,
                                        btl::Order::none, *this);
}

void Rendezvous::Active::on_done(bool succeeded, btl::Order /*order*/) {
  wire::Reply last = reply();
  if (!succeeded) {
    last.offset = get_offset;
    last.end = get_end;
  }
  // The bytes are here, so nothing has to wait behind them.
  send_control(*peer, last);
  if (succeeded) note_landed(*peer, *receive, get_end - get_offset);
}

void Rendezvous::on_complete(Receive& receive) {
  Active& active = active_[active_[0].receive == &receive ? 0 : 1];
  if (active.receive != &receive) {
    --striped_;
    return;
  }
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
