#include "runtime/wait/patience.h"

#include <sched.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>

#include <fstream>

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

const Param<bool> evens_out{{
    .name = "mpi_even_out_crowded_cpus",
    .help = "With at least two ranks for each CPU and no binding, move a waiting rank back to the CPU that an even "
            "spread gives it. It stays unbound",
    .default_value = true,
    .level = 6,
}};

constexpr int spins_on_own_cpu = 512;
// With more ranks than CPUs, yields that do not switch may be a passing matter, so spins are kept short.
constexpr int spins_on_vacated_cpu = 24;
constexpr int spins_when_expected = 256;
constexpr std::int64_t shortest_stay_ns = 500'000;
constexpr std::int64_t longest_stay_ns = 1'000'000'000;
constexpr int yields_per_check = 16;
constexpr int least_yields = 32;
constexpr std::int64_t long_yield_ns = 700'000;
constexpr std::int64_t ordinary_turn_ns = 50'000;
constexpr std::int64_t longest_skip_ns = 250'000'000;
// A sleeper costs its waker microseconds, but lets the kernel balance the load, or saves quota.
constexpr std::int64_t crowded_sleep_after_ns = 200'000;
constexpr std::int64_t rationed_sleep_after_ns = 20'000;

int local_ranks = 1;
int own_place = 0;
int ranks_per_cpu = 1;
int spins_granted = 0;
bool cpu_is_shared = false;
/// Until then, waits go from spinning straight to sleep.
std::int64_t sleep_until_ns = 0;

/// Whether more wants to run on this host than the job's ranks.
bool host_has_other_work() {
  double average = 0;
  int runnable = 0;
  std::ifstream("/proc/loadavg") >> average >> average >> average >> runnable;
  return runnable > local_ranks;
}

/// A process that computes keeps a CPU that it is given for a whole time slice, whereas a sleeper gets it back as soon
/// as it is woken. So after long yields in close succession, yielding is given up for ever longer. But time
/// given to the job's own ranks is not lost, and sleeping among them leaves CPUs idle.
void note_yield(std::int64_t began, std::int64_t ended) {
  static std::int64_t slices_to_skip = 0;
  static int short_yields = 0;
  if (ended - began < long_yield_ns + ranks_per_cpu * ordinary_turn_ns) {
    if (++short_yields == yields_per_check) slices_to_skip = short_yields = 0;
    return;
  }
  short_yields = 0;
  // Once ranks have taken to sleeping, the count of what is runnable says nothing.
  if (ranks_per_cpu > 1 && slices_to_skip <= 1 && !host_has_other_work()) {
    slices_to_skip = 0;
    return;
  }
  sleep_until_ns = ended + std::min(slices_to_skip * (ended - began), longest_skip_ns);
  slices_to_skip = std::min<std::int64_t>(4 * slices_to_skip + 1, 100);
}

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

/// Whether this thread was on another CPU than its rank's, and has been moved.
bool move_home() {
  cpu_set_t allowed{};
  sched_getaffinity(0, sizeof allowed, &allowed);
  const int cpus = CPU_COUNT(&allowed);
  if (cpus < 2 || local_ranks < 2 * cpus) return false;
  int home = -1;
  for (int passed = 0; passed <= own_place * cpus / local_ranks;) passed += CPU_ISSET(++home, &allowed) ? 1 : 0;
  if (sched_getcpu() == home) return false;
  cpu_set_t only{};
  CPU_SET(home, &only);
  sched_setaffinity(0, sizeof only, &only);
  sched_setaffinity(0, sizeof allowed, &allowed);
  return true;
}

/// Ranks that yield in turn go at the pace of the fullest CPU, and the kernel is slow to move threads that are so busy.
/// If it keeps moving this one away, it has its reasons, and is contradicted ever less often.
void even_out(std::int64_t now) {
  static std::int64_t stay_ns = shortest_stay_ns;
  static std::int64_t stay_until_ns = 0;
  if (now < stay_until_ns || now < sleep_until_ns || !evens_out.get() || library_lock.is_threaded()) return;
  stay_ns = std::clamp(move_home() ? 2 * stay_ns : stay_ns / 2, shortest_stay_ns, longest_stay_ns);
  stay_until_ns = now + stay_ns;
}

}  // namespace

void Patience::start(int ranks_on_host, int place_among_them) {
  own_place = place_among_them;
  local_ranks = ranks_on_host;
  // A rank that is bound to one CPU has been given its own, if there are enough.
  cpu_set_t allowed{};
  sched_getaffinity(0, sizeof allowed, &allowed);
  const int cpus = CPU_COUNT(&allowed) > 1 ? CPU_COUNT(&allowed) : get_nprocs();
  ranks_per_cpu = (ranks_on_host + cpus - 1) / cpus;
}

bool Patience::has_more_ranks_than_cpus() { return ranks_per_cpu > 1; }

void Patience::expect_soon(bool is_expected) { spins_granted = is_expected ? spins_when_expected : 0; }

bool Patience::yield() {
  if (spins_granted != 0) {
    --spins_granted;
    relax_cpu();
    return true;
  }
  const std::int64_t now = now_ns();
  if (yielding_since_ == 0) yielding_since_ = now;
  if (now < sleep_until_ns || (++yields_ > least_yields && now - yielding_since_ >= sleep_after_ns())) return false;
  yield_and_learn(now);
  return true;
}

void Patience::yield_and_learn(std::int64_t began) {
  {
    const LibraryLock::Released released(library_lock);
    sched_yield();
  }
  const std::int64_t ended = now_ns();
  note_yield(began, ended);
  if (const auto switches = yields_switch()) {
    cpu_is_shared = *switches;
    if (ranks_per_cpu > 1) even_out(ended);
  }
  // On a shared CPU spinning pays only where others compute there and the awaited rank may be running elsewhere.
  const bool spins = !yield_when_idle.get() && (!cpu_is_shared || (began < sleep_until_ns && ranks_per_cpu == 1));
  spin_limit_ = !spins ? 0 : ranks_per_cpu > 1 ? spins_on_vacated_cpu : spins_on_own_cpu;
}

}  // namespace halyard
