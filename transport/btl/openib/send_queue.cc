#include "transport/btl/openib/send_queue.h"

namespace halyard::btl::openib {
namespace {

// The most that btl_openib_max_inline_data allows.
constexpr std::size_t largest_inline_size = 1024;

void assemble(std::byte* target, Bytes header, const Payload& payload) {
  std::memcpy(target, header.data(), header.size());
  payload.copy_to(target + header.size());
}

}  // namespace

void SendQueue::adopt(QueuePair pair, std::uint32_t peers_ticket) {
  pair_ = std::move(pair);
  peers_ticket_ = peers_ticket;
  send_.sg_list = &segment_;
  send_.opcode = IBV_WR_SEND_WITH_IMM;
}

// The queue pair is kept, in the error state. Destroying it would take its completions with it, and with them the
// receive buffers that they stand for.
void SendQueue::stop() {
  depth_ = 0;
  if (!pair_.handle) return;
  ibv_qp_attr attributes{};
  attributes.qp_state = IBV_QPS_ERR;
  // This fails only on a device that has stopped altogether.
  verbs().modify_qp(pair_.handle.get(), &attributes, IBV_QP_STATE);
  for (const Signalled& batch : signalled_) release(batch);
  signalled_.clear();
  release({std::exchange(unsignalled_, 0), {}, false});
}

[[gnu::always_inline]] inline bool SendQueue::post(ibv_send_wr& request, SendBuffer buffer, bool is_transfer) {
  request.wr_id = reinterpret_cast<std::uintptr_t>(this);
  ibv_send_wr* refused = nullptr;
  if (ibv_post_send(pair_.handle.get(), &request, &refused) != 0) [[unlikely]] {
    release({0, buffer, false});
    return false;
  }
  ++under_way_;
  ++unsignalled_;
  ++shared_.entries_in_use;
  if ((request.send_flags & IBV_SEND_SIGNALED) != 0) {
    signalled_.push_back({std::exchange(unsignalled_, 0), buffer, is_transfer});
  }
  return true;
}

SendQueue::Posted SendQueue::send(Bytes header, const Payload& payload) {
  if (!has_room()) return Posted::no_room;
  const std::size_t size = header.size() + payload.size;
  send_.imm_data = Label{peers_ticket_, static_cast<std::uint32_t>(header.size())}.packed();
  // To some devices a segment of no bytes means the longest there is.
  send_.num_sge = size != 0 ? 1 : 0;
  if (size > pair_.inline_size) return send_from_buffer(header, payload);

  alignas(cache_line) std::array<std::byte, largest_inline_size> fragment;
  assemble(fragment.data(), header, payload);
  segment_ = segment_of(fragment.data(), size, 0);
  // Requests that no completion will account for may fill neither this queue nor the shared one.
  const bool signals = 2 * (unsignalled_ + 1) >= depth_ || 2 * shared_.entries_in_use >= SharedQueues::shared_entries;
  send_.send_flags = IBV_SEND_INLINE | (signals ? IBV_SEND_SIGNALED : 0);
  return post(send_, {}, false) ? Posted::yes : Posted::refused;
}

SendQueue::Posted SendQueue::send_from_buffer(Bytes header, const Payload& payload) {
  const SendBuffer buffer = shared_.take_buffer(buffers_held_);
  if (buffer.data == nullptr) return Posted::no_room;
  ++buffers_held_;
  assemble(buffer.data, header, payload);
  segment_ = segment_of(buffer.data, header.size() + payload.size, buffer.key);
  send_.send_flags = IBV_SEND_SIGNALED;
  return post(send_, buffer, false) ? Posted::yes : Posted::refused;
}

bool SendQueue::transfer(ibv_wr_opcode opcode, ibv_sge local, std::uint64_t remote_address, std::uint32_t remote_key) {
  ibv_send_wr request{};
  request.sg_list = &local;
  request.num_sge = 1;
  request.opcode = opcode;
  request.send_flags = IBV_SEND_SIGNALED;
  request.wr.rdma = {remote_address, remote_key};
  return post(request, {}, true);
}

void SendQueue::ping() {
  if (!has_room()) return;
  // An empty write needs no key, no buffer at the peer, and none of its attention.
  ibv_send_wr request{};
  request.opcode = IBV_WR_RDMA_WRITE;
  request.send_flags = IBV_SEND_SIGNALED;
  post(request, {}, false);
}

bool SendQueue::complete() {
  const Signalled batch = signalled_.front();
  signalled_.pop_front();
  release(batch);
  return batch.is_transfer;
}

void SendQueue::release(const Signalled& batch) {
  under_way_ -= batch.requests;
  shared_.entries_in_use -= batch.requests;
  if (batch.buffer.data == nullptr) return;
  --buffers_held_;
  shared_.give_back(batch.buffer);
}

}  // namespace halyard::btl::openib
