#include "transport/btl/openib/datagrams.h"

#include "runtime/cpu.h"

namespace halyard::btl::openib {
namespace {

// Any number without the top bit, which marks the privileged ones.
constexpr std::uint32_t queue_key = 0x48'61'6c'79;
constexpr std::int64_t pause_after_no_path_ns = 500'000'000;

}  // namespace

Datagrams::Datagrams(const Adapter& adapter, ibv_pd* domain, int depth)
    : adapter_(adapter),
      domain_(domain),
      depth_(depth),
      slab_(domain, memory_for(depth)),
      completions_(adapter.context.get(), 2 * depth) {
  ibv_qp_init_attr attributes{};
  attributes.send_cq = attributes.recv_cq = completions_.get();
  attributes.cap.max_send_wr = attributes.cap.max_recv_wr = depth;
  attributes.cap.max_send_sge = attributes.cap.max_recv_sge = 1;
  attributes.qp_type = IBV_QPT_UD;
  attributes.sq_sig_all = 1;
  pair_.reset(made(verbs().create_qp(domain, &attributes), "make a queue pair for datagrams"));
  start();
}

void Datagrams::start() {
  ibv_qp_attr attributes{};
  attributes.port_num = adapter_.port_number;
  attributes.qkey = queue_key;
  move_to(pair_.get(), IBV_QPS_INIT, attributes, IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_QKEY);
  for (std::size_t slot = 0; slot < depth_; ++slot) post_receive(slot);
  move_to(pair_.get(), IBV_QPS_RTR, attributes, 0);
  move_to(pair_.get(), IBV_QPS_RTS, attributes, IBV_QP_SQ_PSN);
  completions_.arm();
}

void Datagrams::post_receive(std::size_t slot) {
  ibv_sge segment = segment_of(slot_at(slot), slot_size, slab_.key());
  ibv_recv_wr request{.wr_id = slot, .next = nullptr, .sg_list = &segment, .num_sge = 1};
  ibv_recv_wr* refused = nullptr;
  check(ibv_post_recv(pair_.get(), &request, &refused), "post a receive for a datagram");
}

/// All ranks of a host share one path, and one wait for it.
ibv_ah* Datagrams::path_to(const PortContact& remote) {
  Path& path = paths_[{remote.gid, remote.lid}];
  if (path.handle || now_ns() < path.next_try_ns) return path.handle.get();
  ibv_ah_attr attributes = adapter_.path_to(remote);
  path.handle.reset(verbs().create_ah(domain_, &attributes));
  if (!path.handle) trouble_ = system_error("find a path to the peer").what();
  path.next_try_ns = now_ns() + pause_after_no_path_ns;
  return path.handle.get();
}

void Datagrams::send(const PortContact& to, Bytes message) {
  ibv_ah* const path = path_to(to);
  if (path == nullptr || !has_room()) return;
  const std::size_t slot = depth_ + sent_ % depth_;
  std::memcpy(slot_at(slot), message.data(), message.size());
  ibv_sge segment = segment_of(slot_at(slot), message.size(), slab_.key());
  ibv_send_wr request{};
  request.wr_id = slot;
  request.sg_list = &segment;
  request.num_sge = 1;
  request.opcode = IBV_WR_SEND;
  request.wr.ud = {path, to.datagram_queue, queue_key};
  ibv_send_wr* refused = nullptr;
  if (ibv_post_send(pair_.get(), &request, &refused) == 0) ++sent_;
}

void Datagrams::receive(FunctionRef<void(Bytes)> handle) {
  completions_.clear_events();
  completions_.arm();
  bool has_stopped = false;
  for (ibv_wc completion{}; ibv_poll_cq(completions_.get(), 1, &completion) > 0;) {
    const bool succeeded = completion.status == IBV_WC_SUCCESS;
    has_stopped |= !succeeded;
    if (completion.wr_id >= depth_) {
      ++completed_;
      trouble_ = succeeded ? "" : format("cannot send a datagram: {}", verbs().wc_status_str(completion.status));
    } else if (succeeded) {
      handle(Bytes(slot_at(completion.wr_id), completion.byte_len).subspan(sizeof(ibv_grh)));
      post_receive(completion.wr_id);
    }
  }
  if (has_stopped) restart();
}

/// A failed request, as on a link that is down, stops the queue pair. It keeps its number through a reset.
void Datagrams::restart() {
  move_to(pair_.get(), IBV_QPS_RESET, {}, 0);
  for (ibv_wc stale{}; ibv_poll_cq(completions_.get(), 1, &stale) > 0;) {
  }
  completed_ = sent_;
  start();
}

}  // namespace halyard::btl::openib
