#pragma once

#include "runtime/bytes.h"
#include "transport/btl/openib/verbs.h"

// What both the data path and the datagrams are built from.
namespace halyard::btl::openib {

/// Registered memory of the transport's own, which a forked child does not inherit.
class Slab {
 public:
  Slab(ibv_pd* domain, std::size_t size);

  std::byte* data() const { return memory_.get(); }
  std::uint32_t key() const { return region_->lkey; }

 private:
  struct Unmap {
    std::size_t size;
    void operator()(std::byte* address) const;
  };

  std::unique_ptr<std::byte, Unmap> memory_;
  OwnedMemoryRegion region_;
};

/// A completion queue with a channel to sleep on.
class CompletionQueue {
 public:
  CompletionQueue(ibv_context* context, int entries);

  ibv_cq* get() const { return queue_.get(); }
  int descriptor() const { return channel_->fd; }
  /// The next completion makes the descriptor readable. Those that are there already do not.
  void arm() { check(ibv_req_notify_cq(get(), 0), "arm a completion queue"); }
  void clear_events();

 private:
  OwnedByVerb<ibv_comp_channel, &Verbs::destroy_comp_channel> channel_;
  OwnedByVerb<ibv_cq, &Verbs::destroy_cq> queue_;
};

inline ibv_sge segment_of(const void* address, std::size_t size, std::uint32_t key) {
  return {reinterpret_cast<std::uintptr_t>(address), static_cast<std::uint32_t>(size), key};
}

/// Moves a queue pair to `state`, setting the attributes that `mask` names.
void move_to(ibv_qp* pair, ibv_qp_state state, ibv_qp_attr attributes, int mask);

}  // namespace halyard::btl::openib
