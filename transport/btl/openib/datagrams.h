#pragma once

#include <map>

#include "runtime/function_ref.h"
#include "transport/btl/openib/adapter.h"
#include "transport/btl/openib/queue_parts.h"

namespace halyard::btl::openib {

/// A port's unreliable queue pair, which any peer can reach with what the modex tells it.
class Datagrams : Pinned {
 public:
  static constexpr std::size_t max_size = 216;
  static constexpr std::size_t memory_for(int depth) { return 2 * slot_size * depth; }

  Datagrams(const Adapter& adapter, ibv_pd* domain, int depth);

  std::uint32_t number() const { return pair_->qp_num; }
  /// Readable when `receive` has work.
  int descriptor() const { return completions_.descriptor(); }
  /// Why the last datagram could not even be sent; else empty.
  const std::string& trouble() const { return trouble_; }

  /// The datagram may be dropped, here or on the way. Finding the path to a new address can take a second.
  void send(const PortContact& to, Bytes message);
  void receive(FunctionRef<void(Bytes)> handle);
  bool has_room() const { return sent_ - completed_ < depth_; }
  bool is_idle() const { return sent_ == completed_; }

 private:
  /// Each arrives behind room for a global routing header.
  static constexpr std::size_t slot_size = sizeof(ibv_grh) + max_size;

  struct Path {
    OwnedByVerb<ibv_ah, &Verbs::destroy_ah> handle;
    std::int64_t next_try_ns = 0;
  };

  void start();
  void restart();
  void post_receive(std::size_t slot);
  ibv_ah* path_to(const PortContact& remote);
  std::byte* slot_at(std::size_t slot) const { return slab_.data() + slot * slot_size; }

  const Adapter& adapter_;
  ibv_pd* domain_;
  std::size_t depth_;
  Slab slab_;  ///< `depth_` slots to receive into, then as many to send from.
  CompletionQueue completions_;
  std::map<std::pair<Gid, std::uint16_t>, Path> paths_;
  OwnedQueuePair pair_;
  std::size_t sent_ = 0;
  std::size_t completed_ = 0;
  std::string trouble_;
};

}  // namespace halyard::btl::openib
