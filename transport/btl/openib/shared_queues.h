#pragma once

#include <vector>

#include "transport/btl/openib/adapter.h"
#include "transport/btl/openib/queue_parts.h"

namespace halyard::btl::openib {

/// How much a port sets aside, whatever the number of peers.
struct BufferPlan {
  std::size_t largest_payload;
  int receive_buffers;
  int send_buffers;
  int datagrams;

  /// What the parameters ask for, cut down to what the device can do and to about `lockable` bytes.
  static BufferPlan within(std::size_t lockable, const Adapter& adapter);
  std::size_t buffer_size() const;
};

struct SendBuffer {
  std::byte* data = nullptr;
  std::uint32_t key = 0;
};

/// What all the connections of one port share: the receive queue, the completion queue and the buffers.
///
/// Flow control is the adapter's. A send that finds the receive queue empty is retried for as long as it takes, and the
/// queue is refilled by polling alone, which never waits for a send. So no cycle of waits can form.
class SharedQueues : Pinned {
 public:
  SharedQueues(const Adapter& adapter, const BufferPlan& plan, int job_size);

  ibv_pd* domain() const { return domain_.get(); }
  ibv_srq* receive_queue() const { return receive_queue_.get(); }
  CompletionQueue& completions() { return completions_; }
  int completion_entries() const { return completions_.get()->cqe; }

  /// The `wr_id` of a receive is odd, and that of a send even. The opcode would not tell them apart after an error.
  static bool is_receive(const ibv_wc& completion) { return (completion.wr_id & 1) != 0; }
  const std::byte* buffer_of(const ibv_wc& receive) const { return receives_[receive.wr_id >> 1].data; }
  /// The buffer goes back into the queue with the next batch.
  void recycle(const ibv_wc& receive) {
    ibv_recv_wr& request = receives_[receive.wr_id >> 1].request;
    request.next = std::exchange(spent_, &request);
    if (++spent_count_ >= batch_) repost();
  }
  bool has_spent_buffers() const { return spent_ != nullptr; }
  void repost();

  /// None if the taker, who has `held` already, should wait. It never gets the lion's share of those that are left.
  SendBuffer take_buffer(int held);
  void give_back(SendBuffer buffer) {
    free_.push_back(buffer);
    starved_since_ = 0;
  }
  /// While this holds, `take_buffer` wants to be tried again after `starvation_ms` even if nothing happens.
  bool is_starved() const { return starved_since_ != 0; }
  static constexpr int starvation_ms = 50;

  /// Any send may yield a completion, since failed ones always do. So each takes up an entry until it is known to be
  /// over. Past `shared_entries`, each queue pair can still have one send under way.
  static constexpr int shared_entries = 2048;
  int entries_in_use = 0;

 private:
  struct Receive {
    ibv_recv_wr request;
    ibv_sge segment;
    std::byte* data;
  };

  void add_send_buffers(int count);
  void relieve_starvation();

  std::size_t buffer_size_;
  OwnedDomain domain_;
  std::vector<Slab> slabs_;
  CompletionQueue completions_;
  OwnedByVerb<ibv_srq, &Verbs::destroy_srq> receive_queue_;
  std::vector<Receive> receives_;
  ibv_recv_wr* spent_ = nullptr;
  int spent_count_ = 0;
  int batch_;
  std::vector<SendBuffer> free_;
  std::int64_t starved_since_ = 0;
};

}  // namespace halyard::btl::openib
