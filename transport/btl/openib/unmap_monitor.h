#pragma once

#include <array>
#include <cstdint>

#include "runtime/function_ref.h"
#include "transport/btl/openib/service_thread.h"

namespace halyard::btl::openib {

/// Addresses from `begin` to `end - 1`.
struct Span {
  std::uintptr_t begin = 0;
  std::uintptr_t end = 0;

  std::size_t size() const { return end - begin; }
  bool contains(Span other) const { return begin <= other.begin && other.end <= end; }
};

/// Learns from the kernel, through userfaultfd, when watched memory gets other pages: by munmap, mmap on top of it,
/// mremap, brk or madvise, whoever calls them and however. The caller of those waits until a thread here has taken
/// note. No page fault is intercepted.
class UnmapMonitor : Pinned {
 public:
  /// Null if the kernel does not allow it, or the process has one already.
  static std::unique_ptr<UnmapMonitor> start();
  explicit UnmapMonitor(Descriptor events);

  /// False for memory that could change unseen: all but private, anonymous mappings.
  bool watch(Span pages) const;

  bool has_changes() const { return noted_.load(std::memory_order_relaxed) != taken_.load(std::memory_order_relaxed); }
  /// Whether `take_changes` would tell of every change that has been made. If not, another thread is in the middle of
  /// one, and its addresses may be in use again already.
  bool is_up_to_date() const;
  void take_changes(FunctionRef<void(Span)> visit);

 private:
  struct Unmap {
    void operator()(void* page) const;
  };

  bool enrol(Span pages) const;
  void serve();
  void note(Span change);

  const int descriptor_;  ///< The thread closes it.
  std::unique_ptr<void, Unmap> probe_page_;
  // The thread takes no lock and never allocates, since whoever waits for it may hold any lock, the allocator's too.
  std::array<Span, 256> changes_;
  std::atomic<std::size_t> noted_ = 0;
  std::atomic<std::size_t> taken_ = 0;
  std::atomic<bool> has_overflowed_ = false;
  std::atomic<bool> is_reading_ = false;
  ServiceThread thread_;
};

}  // namespace halyard::btl::openib
