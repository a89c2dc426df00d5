#pragma once

#include <optional>

#include "transport/btl/btl.h"
#include "transport/btl/sm/heap.h"

namespace halyard::btl::sm {

/// Single-copy access to another process of the host: through the heap if its buffer lies there, else by cross-memory
/// attach. Transfers are over when the call returns, so every order token is satisfied.
class PeerMemory final : public RemoteMemory {
 public:
  PeerMemory(Heap& heap, const Identity& peer) : heap_(heap), peer_(peer) {}

  /// Lets the other ranks attach to this process where Yama would forbid it.
  static void admit_siblings();

  Region expose(Bytes local) override;
  bool can_reach(const Region& remote) override { return remote.key != 0 || can_attach(); }
  void get(MutableBytes local, const Region& remote, std::size_t offset, Order after, Transfer& transfer) override;
  void put(Bytes local, const Region& remote, std::size_t offset, Order after, Transfer& transfer) override;

 private:
  enum class Direction { get, put };

  bool copy(Direction direction, MutableBytes local, const Region& remote, std::size_t offset);
  bool copy_by_attaching(Direction direction, MutableBytes local, std::uint64_t address) const;
  bool can_attach();

  Heap& heap_;
  const Identity& peer_;  ///< Filled in before that process sends anything.
  std::optional<bool> can_attach_;
};

}  // namespace halyard::btl::sm
