#include "transport/btl/openib/rc_connection.h"

#include <algorithm>

#include "runtime/secret.h"
#include "transport/btl/openib/openib_params.h"
#include "transport/btl/rail.h"

namespace halyard::btl::openib {
namespace {

// With its own headers, this fills a work request of 256 bytes on Mellanox's adapters.
constexpr int usual_inline_size = 220;
constexpr int most_reads = 16;
constexpr std::uint32_t packet_number_mask = 0xff'ff'ff;
// The codes for "wait 1.28 ms if the receiver has no buffer" and "never give up on it".
constexpr std::uint8_t receiver_not_ready_pause = 14;
constexpr std::uint8_t retry_for_ever = 7;

QueuePair make_pair(const Adapter& adapter, SharedQueues& queues, void* context, int wanted_inline_size) {
  const int depth = std::min(param::queue_depth.get(), adapter.device.max_qp_wr);
  // No verb tells how much a device takes inline.
  for (int inline_size = wanted_inline_size;; inline_size /= 2) {
    ibv_qp_init_attr attributes{};
    attributes.qp_context = context;
    attributes.send_cq = attributes.recv_cq = queues.completions().get();
    attributes.srq = queues.receive_queue();
    attributes.cap.max_send_wr = depth;
    attributes.cap.max_send_sge = 1;
    attributes.cap.max_inline_data = inline_size;
    attributes.qp_type = IBV_QPT_RC;
    OwnedQueuePair handle(verbs().create_qp(queues.domain(), &attributes));
    // Some, such as hns, grant less than was asked for rather than fail.
    if (handle) return {std::move(handle), depth, std::min<std::size_t>(inline_size, attributes.cap.max_inline_data)};
    if (inline_size == 0) throw verbs_error("make a queue pair");
  }
}

void join_pair(ibv_qp* pair, const Adapter& adapter, ibv_qp_attr attributes, std::uint32_t other, unsigned access) {
  attributes.port_num = adapter.port_number;
  attributes.qp_access_flags = access;
  attributes.dest_qp_num = other;
  move_to(pair, IBV_QPS_INIT, attributes, IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS);
  move_to(
      pair, IBV_QPS_RTR, attributes,
      IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN | IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER);
  move_to(pair, IBV_QPS_RTS, attributes,
          IBV_QP_SQ_PSN | IBV_QP_MAX_QP_RD_ATOMIC | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY | IBV_QP_TIMEOUT);
}

}  // namespace

std::uint8_t reads_served_by(const Adapter& adapter) {
  return static_cast<std::uint8_t>(std::min(adapter.device.max_qp_rd_atom, most_reads));
}

Connection Connection::make(const Adapter& adapter, SharedQueues& queues, const PortContact& remote, void* context) {
  const int inline_size = param::max_inline_data.get() < 0 ? usual_inline_size : param::max_inline_data.get();
  return {make_pair(adapter, queues, context, inline_size),
          make_pair(adapter, queues, context, std::min<int>(inline_size, max_rail_header_size)),
          adapter.is_soft_roce || remote.is_soft_roce ? make_pair(adapter, queues, context, 0) : QueuePair{}};
}

ConnectionAddress Connection::address(std::uint32_t ticket) const {
  return {control.handle->qp_num, bulk.handle->qp_num, probe.handle ? probe.handle->qp_num : 0,
          random_value<std::uint32_t>() & packet_number_mask, ticket};
}

void Connection::join(const Adapter& adapter, const ConnectionAddress& own, const PortContact& remote,
                      const ConnectionAddress& other) const {
  ibv_qp_attr attributes{};
  attributes.ah_attr = adapter.path_to(remote);
  attributes.path_mtu = static_cast<ibv_mtu>(std::min<int>(adapter.port.active_mtu, remote.mtu));
  attributes.rq_psn = other.first_packet;
  attributes.sq_psn = own.first_packet;
  attributes.max_dest_rd_atomic = reads_served_by(adapter);
  attributes.max_rd_atomic = static_cast<std::uint8_t>(std::min<int>(adapter.device.max_qp_init_rd_atom, remote.reads));
  attributes.min_rnr_timer = receiver_not_ready_pause;
  attributes.rnr_retry = retry_for_ever;
  attributes.timeout = static_cast<std::uint8_t>(param::ack_timeout.get());
  attributes.retry_cnt = adapter.is_soft_roce ? retry_for_ever : static_cast<std::uint8_t>(param::retry_count.get());
  // An empty write on any pair asks whether the sends before it have arrived.
  join_pair(control.handle.get(), adapter, attributes, other.control, IBV_ACCESS_REMOTE_WRITE);
  join_pair(bulk.handle.get(), adapter, attributes, other.bulk, IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_READ);
  if (!probe.handle) return;
  attributes.retry_cnt = static_cast<std::uint8_t>(std::min(param::retry_count.get(), retry_for_ever - 1));
  join_pair(probe.handle.get(), adapter, attributes, other.probe, IBV_ACCESS_REMOTE_WRITE);
}

}  // namespace halyard::btl::openib
