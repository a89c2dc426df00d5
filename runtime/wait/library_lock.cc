#include "runtime/wait/library_lock.h"

#include <sched.h>

#include <utility>

#include "runtime/cpu.h"

namespace halyard {
namespace {

constexpr int spins_before_yielding = 64;

}  // namespace

void LibraryLock::contend() {
  contenders_.fetch_add(1, std::memory_order_relaxed);
  for (int spins = 0;; ++spins) {
    const void* nobody = nullptr;
    if (owner_.load(std::memory_order_relaxed) == nullptr &&
        owner_.compare_exchange_weak(nobody, __builtin_thread_pointer(), std::memory_order_acquire)) {
      break;
    }
    if (spins < spins_before_yielding) {
      relax_cpu();
    } else {
      sched_yield();
      spins = spins_before_yielding;
    }
  }
  contenders_.fetch_sub(1, std::memory_order_relaxed);
}

void LibraryLock::let_others_in() {
  const Released released(*this);
  for (int spins = 0; spins < spins_before_yielding; ++spins) {
    if (owner_.load(std::memory_order_relaxed) != nullptr) return;
    relax_cpu();
  }
  sched_yield();
}

LibraryLock::Released::Released(LibraryLock& lock)
    : lock_(lock), depth_(lock.owner_.load(std::memory_order_relaxed) == __builtin_thread_pointer() ? lock.depth_ : 0) {
  if (depth_ == 0) return;
  lock_.depth_ = 1;
  lock_.unlock();
}

LibraryLock::Released::~Released() {
  if (depth_ == 0) return;
  lock_.lock();
  lock_.depth_ = depth_;
}

}  // namespace halyard
