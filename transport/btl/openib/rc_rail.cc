#include "transport/btl/openib/rc_rail.h"

#include <algorithm>

#include "transport/btl/openib/openib.h"
#include "transport/btl/openib/port.h"

namespace halyard::btl::openib {
namespace {

std::string explain(ibv_wc_status status) {
  if (status != IBV_WC_RETRY_EXC_ERR) return format("a send failed: {}", verbs().wc_status_str(status));
  return "the peer's adapter does not answer (btl_openib_ib_timeout)";
}

}  // namespace

RcRail::RcRail(Port& port, PeerId peer, const PortContact& remote)
    : port_(port),
      peer_(peer),
      control_(*this, port.queues()),
      bulk_(*this, port.queues()),
      probe_(*this, port.queues()),
      remote_(remote),
      description_{
          .local_device = port.adapter().name,
          .remote_device = std::string(remote.name.data(), strnlen(remote.name.data(), remote.name.size())),
          .bandwidth = static_cast<double>(std::min<std::uint32_t>(port.contact().bandwidth, remote.bandwidth)),
          .is_near = port.adapter().is_near} {
  if (Registrations* const registrations = port.registrations(); registrations != nullptr && remote.does_rdma) {
    rdma_.emplace(port.adapter(), port.queues().domain(), *registrations, bulk_);
  }
}

Limits RcRail::limits() const {
  Limits limits = limit_params.get();
  limits.fragment = std::min<std::size_t>({limits.fragment, port_.contact().largest_payload, remote_.largest_payload});
  return limits;
}

bool RcRail::try_send(Bytes header, const Payload& payload, Order& order) {
  const SendQueue::Posted posted = (order == behind_bulk ? bulk_ : control_).send(header, payload);
  if (posted == SendQueue::Posted::refused) [[unlikely]]
    lose("the device refuses a send");
  return posted == SendQueue::Posted::yes;
}

void RcRail::open() {
  if (state_ != State::idle) return;
  state_ = State::connecting;
  port_.connect(*this, remote_);
}

void RcRail::close() {
  was_closed_ = true;
  lose("this process has closed it");
}

/// The adapter gives up by itself, but Soft-RoCE only on a probe.
std::int64_t RcRail::silence_ns() {
  if (!port_.adapter().is_soft_roce || !probe_.is_empty() || (control_.is_empty() && bulk_.is_empty())) return 0;
  control_.ask_for_completion();
  bulk_.ask_for_completion();
  probe_.ping();
  return 0;
}

void RcRail::adopt(Connection connection, std::uint32_t peers_ticket) {
  control_.adopt(std::move(connection.control), peers_ticket);
  bulk_.adopt(std::move(connection.bulk), peers_ticket);
  probe_.adopt(std::move(connection.probe), peers_ticket);
  if (state_ == State::idle) state_ = State::connecting;
  if (state_ != State::lost) return;
  for (SendQueue* const queue : queues()) queue->stop();
}

void RcRail::come_up() {
  if (state_ != State::connecting) return;
  state_ = State::up;
  for (SendQueue* const queue : queues()) queue->start();
  if (rdma_) rdma_->advance();
}

void RcRail::complete(SendQueue& queue, ibv_wc_status status) {
  if (state_ == State::lost) return;
  if (status != IBV_WC_SUCCESS) return lose(explain(status));
  if (queue.complete()) rdma_->complete_piece();
  if (rdma_ && rdma_->is_busy()) rdma_->advance();
}

void RcRail::lose(const std::string& trouble) {
  if (state_ == State::lost) return;
  state_ = State::lost;
  trouble_ = port_.is_down() ? format("port {} is down", description_.local_device) : trouble;
  for (SendQueue* const queue : queues()) queue->stop();
  port_.note_end(*this, remote_);
}

void RcRail::report_end(Sink& sink) {
  if (rdma_) rdma_->fail_all();
  if (!was_closed_) sink.on_rail_lost(peer_);
}

bool RcRail::settle() {
  if (rdma_) rdma_->abandon();
  control_.ask_for_completion();
  bulk_.ask_for_completion();
  return control_.is_empty() && bulk_.is_empty();
}

}  // namespace halyard::btl::openib
