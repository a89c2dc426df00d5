#include "transport/btl/openib/queue_parts.h"

#include <sys/mman.h>

namespace halyard::btl::openib {

void Slab::Unmap::operator()(std::byte* address) const { munmap(address, size); }

Slab::Slab(ibv_pd* domain, std::size_t size) : memory_(nullptr, Unmap{size}) {
  void* const address = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (address == MAP_FAILED) throw system_error(format("map {} bytes of buffers", size));
  memory_.reset(static_cast<std::byte*>(address));
  madvise(address, size, MADV_DONTFORK);
  const std::string action = format("register {} bytes of buffers", size);
  region_.reset(made(verbs().reg_mr(domain, address, size, IBV_ACCESS_LOCAL_WRITE), action));
}

CompletionQueue::CompletionQueue(ibv_context* context, int entries)
    : channel_(made(verbs().create_comp_channel(context), "make a completion channel")),
      queue_(made(verbs().create_cq(context, entries, nullptr, channel_.get(), 0), "make a completion queue")) {
  make_nonblocking(descriptor());
}

void CompletionQueue::clear_events() {
  ibv_cq* queue = nullptr;
  void* unused = nullptr;
  // There is one queue, and each arming yields at most one event. One that comes late ends the next sleep early.
  if (verbs().get_cq_event(channel_.get(), &queue, &unused) == 0) verbs().ack_cq_events(queue, 1);
}

void move_to(ibv_qp* pair, ibv_qp_state state, ibv_qp_attr attributes, int mask) {
  attributes.qp_state = state;
  check(verbs().modify_qp(pair, &attributes, mask | IBV_QP_STATE),
        state == IBV_QPS_RTR ? "find a path to the peer" : "set up a queue pair");
}

}  // namespace halyard::btl::openib
