#include "transport/pml/peer.h"

#include "runtime/error.h"
#include "transport/btl/sm/sm.h"
#include "transport/pml/credit.h"
#include "transport/pml/engine.h"
#include "transport/pml/rendezvous.h"

namespace halyard::pml {

Peer::Peer(PeerId id) : credit(static_cast<std::int64_t>(credit_window)), id(id) {}

Peer::~Peer() = default;

btl::Endpoint& Peer::connect() {
  Engine::Way way = engine->connect(id);
  transport = way.transport;
  route = way.route;
  own_endpoint_ = std::move(way.endpoint);
  endpoint_ = route != nullptr ? route : own_endpoint_.get();
  if (route != nullptr) representation = route->peers_representation();
  if (representation != native_representation && !job_is_mixed) {
    engine->abort(Error("ranks {} and {} write numbers differently, which this job's launcher did not say", own_id, id)
                      .note("start such a job with Halyard's mpirun, or with srun --mpi=pmi2"));
  }
  ring_ = btl::sm::ring_of(*endpoint_);
  read_limits();
  return *endpoint_;
}

void Peer::read_limits() {
  if (endpoint_ == nullptr) return;
  limits = endpoint_->limits();
  // An empty message is eager whatever the limit.
  const std::size_t eager_payload = std::max(limits.eager, sizeof(wire::Envelope)) - sizeof(wire::Envelope);
  eager_bound = eager_payload + 1;
  limits.rendezvous_head = std::min(limits.rendezvous_head, eager_payload);
  limits.pipeline_from = std::min(limits.pipeline_from, limits.fragment);
  update_shortcut();
}

Peer& add_peer(PeerId id) { return *(peer_table[id] = &engine->add_peer(id)); }

}  // namespace halyard::pml
