#include "transport/btl/openib/shared_queues.h"

#include <algorithm>

#include "runtime/cpu.h"
#include "transport/btl/openib/datagrams.h"
#include "transport/btl/openib/openib.h"
#include "transport/btl/openib/openib_params.h"
#include "transport/btl/rail.h"

namespace halyard::btl::openib {
namespace {

constexpr std::size_t smallest_buffer = 1 * KiB;
constexpr std::size_t largest_buffer = 256 * KiB;
constexpr int fewest_buffers = 4;
constexpr int most_datagrams = 256;
constexpr int most_reserved_entries = 16384;

int entries_for(const Adapter& adapter, const BufferPlan& plan, int job_size) {
  const int one_per_queue_pair = 3 * std::min(job_size, most_reserved_entries / 3);
  return std::min(plan.receive_buffers + SharedQueues::shared_entries + one_per_queue_pair, adapter.device.max_cqe);
}

ibv_srq* make_receive_queue(ibv_pd* domain, int buffers) {
  ibv_srq_init_attr attributes{};
  attributes.attr.max_wr = buffers;
  attributes.attr.max_sge = 1;
  return made(verbs().create_srq(domain, &attributes), "make a shared receive queue");
}

}  // namespace

std::size_t BufferPlan::buffer_size() const { return round_up(largest_payload + max_rail_header_size, cache_line); }

BufferPlan BufferPlan::within(std::size_t lockable, const Adapter& adapter) {
  const ibv_device_attr& device = adapter.device;
  if (device.max_srq == 0) throw Error("the device has no shared receive queues");
  const int spare_entries = device.max_cqe - SharedQueues::shared_entries;
  if (spare_entries < 2) throw Error("the device's completion queues hold only {} entries", device.max_cqe);

  BufferPlan plan{.largest_payload = std::clamp(limit_params.get().fragment, smallest_buffer, largest_buffer),
                  .receive_buffers = std::min({param::receive_buffers.get(), device.max_srq_wr, spare_entries / 2}),
                  .send_buffers = param::send_buffers.get(),
                  .datagrams = std::min(most_datagrams, device.max_qp_wr)};
  const auto halve = [](int& count) { count = std::min(count, std::max(count / 2, fewest_buffers)); };
  while ((plan.receive_buffers + plan.send_buffers) * plan.buffer_size() + Datagrams::memory_for(plan.datagrams) >
         lockable) {
    if (std::max({plan.receive_buffers, plan.send_buffers, plan.datagrams}) > fewest_buffers) {
      for (int* count : {&plan.receive_buffers, &plan.send_buffers, &plan.datagrams}) halve(*count);
    } else if (plan.largest_payload > smallest_buffer) {
      plan.largest_payload = std::max(plan.largest_payload / 2, smallest_buffer);
    } else {
      break;
    }
  }
  return plan;
}

SharedQueues::SharedQueues(const Adapter& adapter, const BufferPlan& plan, int job_size)
    : buffer_size_(plan.buffer_size()),
      domain_(made(verbs().alloc_pd(adapter.context.get()), "make a protection domain")),
      completions_(adapter.context.get(), entries_for(adapter, plan, job_size)),
      receive_queue_(make_receive_queue(domain(), plan.receive_buffers)),
      receives_(plan.receive_buffers),
      batch_(std::clamp(plan.receive_buffers / 8, 1, 32)) {
  const Slab& slab = slabs_.emplace_back(domain(), receives_.size() * buffer_size_);
  for (std::size_t index = 0; index < receives_.size(); ++index) {
    Receive& receive = receives_[index];
    receive.data = slab.data() + index * buffer_size_;
    receive.segment = segment_of(receive.data, buffer_size_, slab.key());
    receive.request = {.wr_id = 2 * index + 1, .next = spent_, .sg_list = &receive.segment, .num_sge = 1};
    spent_ = &receive.request;
  }
  repost();
  add_send_buffers(plan.send_buffers);
}

void SharedQueues::repost() {
  spent_count_ = 0;
  ibv_recv_wr* refused = nullptr;
  // What a failing device refuses is offered again. Its rails are given up when the failure is reported.
  spent_ = ibv_post_srq_recv(receive_queue(), spent_, &refused) == 0 ? nullptr : refused;
}

void SharedQueues::add_send_buffers(int count) {
  const Slab& slab = slabs_.emplace_back(domain(), count * buffer_size_);
  for (int index = 0; index < count; ++index) give_back({slab.data() + index * buffer_size_, slab.key()});
}

SendBuffer SharedQueues::take_buffer(int held) {
  if (free_.empty() && held == 0) relieve_starvation();
  if (static_cast<int>(free_.size()) <= held) return {};
  const SendBuffer buffer = free_.back();
  free_.pop_back();
  return buffer;
}

/// Sends to peers that are busy outside MPI can hold every buffer, which must not stop the traffic to others.
void SharedQueues::relieve_starvation() {
  const std::int64_t now = now_ns();
  if (starved_since_ == 0) starved_since_ = now;
  if (now - starved_since_ < std::int64_t{starvation_ms} * 1'000'000) return;
  try {
    add_send_buffers(1);
  } catch (const Error&) {
    // No more can be locked, so this send has to wait for one of those peers.
    starved_since_ = now;
  }
}

}  // namespace halyard::btl::openib
