#include "contrib/bench/program/probe.h"

#include <sched.h>

#include <algorithm>
#include <cerrno>
#include <initializer_list>
#include <system_error>
#include <thread>

namespace halyard::bench {
namespace {

constexpr int kRoundTrips = 100;

cpu_set_t set_of(std::initializer_list<int> cpus) {
  cpu_set_t set;
  CPU_ZERO(&set);
  for (const int cpu : cpus) CPU_SET(cpu, &set);
  return set;
}

void bind(const cpu_set_t& set) {
  if (sched_setaffinity(0, sizeof set, &set) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot bind to the chosen CPUs");
  }
}

}  // namespace

double Probe::rally(Court& court, int side) {
  auto& mine = court[side].count;
  const auto& theirs = court[1 - side].count;
  std::uint64_t count = mine.load(std::memory_order_relaxed);
  const auto round_trip = [&] {
    ++count;
    if (side == 0) mine.store(count, std::memory_order_release);
    while (theirs.load(std::memory_order_acquire) < count) continue;
    if (side == 1) mine.store(count, std::memory_order_release);
  };
  round_trip();  // Waits for the other side to arrive.
  const double start = seconds_now();
  for (int trip = 0; trip < kRoundTrips; ++trip) round_trip();
  return (seconds_now() - start) * 1e9 / (2 * kRoundTrips);
}

double Probe::measure(int side) {
  std::array<double, std::tuple_size_v<decltype(courts_)>> times{};
  for (std::size_t i = 0; i < times.size(); ++i) times[i] = rally(courts_[i], side);
  std::sort(times.begin(), times.end());
  return times[times.size() / 2];
}

void pin_to(int cpu) { bind(set_of({cpu})); }

void confine_to(Cpus cpus) {
  const cpu_set_t allowed = set_of({cpus[0], cpus[1]});
  cpu_set_t with_current = set_of({});
  sched_getaffinity(0, sizeof with_current, &with_current);
  CPU_OR(&with_current, &with_current, &allowed);
  if (!CPU_EQUAL(&with_current, &allowed)) bind(allowed);
}

double probe_cpus(Cpus cpus) {
  Probe probe;
  pin_to(cpus[0]);  // A bad CPU must fail before there is a thread to wait for.
  pin_to(cpus[1]);  // The new thread inherits this.
  const std::jthread other_side([&] { probe.measure(1); });
  pin_to(cpus[0]);
  return probe.measure(0);
}

}  // namespace halyard::bench
