#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <cstdint>

namespace halyard::bench {

/// The benchmark's clock. MPI_Wtime is part of what is being compared.
inline double seconds_now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

/// Measures the distance between two cores by ping-pong on one cache line each way. All zeros is its initial state,
/// so it can live in a new shared mapping.
class Probe {
 public:
  /// Sides 0 and 1 call this together. Returns nanoseconds one way.
  double measure(int side);

 private:
  /// Wider than a line, to keep the adjacent-line prefetcher out of it.
  struct alignas(256) Line {
    std::atomic<std::uint64_t> count;
  };
  using Court = std::array<Line, 2>;

  static double rally(Court& court, int side);

  /// A line's cost depends on the cache slice that it maps to, so the median of several is taken.
  std::array<Court, 15> courts_{};
};

using Cpus = std::array<int, 2>;

/// Binds the calling thread.
void pin_to(int cpu);
/// Leaves the calling thread as it is if it may only run on `cpus`, and otherwise binds it to both.
void confine_to(Cpus cpus);
/// The distance now, measured by two threads with no MPI.
double probe_cpus(Cpus cpus);

}  // namespace halyard::bench
