#include "runtime/wait/patience.h"

#include <sched.h>
#include <sys/resource.h>

#include "runtime/param/param.h"
#include "runtime/wait/cpu_quota.h"
#include "runtime/wait/library_lock.h"

namespace halyard {
namespace {

const Param<bool> yield_when_idle{{
    .name = "mpi_yield_when_idle",
    .help = "Offer the CPU to other processes as soon as a rank has to wait. Otherwise that starts after some "
            "microseconds, or at once if others are seen to need it",
    .default_value = false,
    .level = 5,
}};

const Param<int> sleep_after{{
    .name = "mpi_sleep_after_us",
    .help = "Microseconds for which a rank with a CPU to itself polls in vain before it sleeps",
    .default_value = 4000,
    .range = {0, 2'000'000'000},
    .level = 5,
}};

constexpr int spins_on_own_cpu = 512;
constexpr int yields_per_check = 16;
// A sleeper costs its waker microseconds, but lets the kernel balance the load, or saves quota.
constexpr std::int64_t crowded_sleep_after_ns = 200'000;
constexpr std::int64_t rationed_sleep_after_ns = 20'000;

int local_ranks = 1;
bool cpu_is_shared = false;

bool quota_is_short() {
  static const bool is_short = cpu_quota().value_or(local_ranks) < local_ranks;
  return is_short;
}

std::int64_t sleep_after_ns() {
  const std::int64_t wanted = std::int64_t{sleep_after.get()} * 1000;
  if (quota_is_short()) return std::min(wanted, rationed_sleep_after_ns);
  return cpu_is_shared ? std::min(wanted, crowded_sleep_after_ns) : wanted;
}

/// Whether a good part of this thread's recent yields gave the CPU away. Empty between checks.
std::optional<bool> yields_switch() {
  thread_local int yields = 0;
  thread_local long switches_before = 0;
  if (++yields < yields_per_check) return std::nullopt;
  yields = 0;
  rusage usage{};
  getrusage(RUSAGE_THREAD, &usage);
  return usage.ru_nivcsw - std::exchange(switches_before, usage.ru_nivcsw) >= yields_per_check / 4;
}

}  // namespace

void Patience::start(int ranks_on_host) { local_ranks = ranks_on_host; }

bool Patience::yield() {
  if (++yields_ % yields_per_check == 0) {
    const std::int64_t now = now_ns();
    if (yielding_since_ == 0) yielding_since_ = now;
    if (now - yielding_since_ >= sleep_after_ns()) {
      --yields_;  // So that a wake-up for nothing leads straight back to sleep.
      return false;
    }
  }
  yield_and_learn();
  return true;
}

void Patience::yield_and_learn() {
  {
    const LibraryLock::Released released(library_lock);
    sched_yield();
  }
  if (const auto switches = yields_switch()) {
    cpu_is_shared = *switches;
    spin_limit_ = cpu_is_shared || yield_when_idle.get() ? 0 : spins_on_own_cpu;
  }
}

}  // namespace halyard
