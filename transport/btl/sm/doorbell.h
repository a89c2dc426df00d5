#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include "runtime/bytes.h"
#include "runtime/owned.h"

namespace halyard::btl::sm {

/// A datagram socket in Linux's abstract namespace, which leaves no file behind. Peers wake its owner through it, and
/// hand over the host's shared memory. A futex would wake a little sooner, but cannot be awaited together with a
/// network's descriptors.
class Doorbell {
 public:
  /// Chosen by the kernel: a NUL and five hexadecimal digits.
  using Name = std::array<char, 6>;
  /// Anybody on the host can write to the socket, so a descriptor is accepted only together with this.
  using Secret = std::array<std::byte, 16>;

  Doorbell();

  const Name& name() const { return name_; }
  int descriptor() const { return socket_.get(); }
  void clear();

  static void ring(const Name& name);

  /// These two block.
  static void send_descriptor(const Name& to, const Secret& secret, int descriptor);
  Descriptor receive_descriptor(const Secret& secret);

 private:
  Descriptor socket_;
  Name name_{};
};

/// In shared memory: whether a process has to be woken. Its peers read it with every message and it seldom changes,
/// so nothing else may share its cache line.
struct alignas(2 * cache_line) SleepState {
  std::atomic<bool> asleep;
  Doorbell::Name doorbell;

  /// Call after publishing something. See sleeper.cc for why no fence is needed.
  void wake_if_asleep() {
    std::atomic_signal_fence(std::memory_order_seq_cst);
    if (asleep.load(std::memory_order_relaxed)) [[unlikely]]
      wake();
  }
  void wake();
};

}  // namespace halyard::btl::sm
