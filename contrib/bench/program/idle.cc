#include <unistd.h>

#include <cstdio>
#include <ctime>
#include <stdexcept>

#include "contrib/bench/program/case.h"
#include "contrib/bench/program/probe.h"

namespace halyard::bench {
namespace {

/// A launch of their own, so that no other case's memory is counted.
constexpr Job kIdle{.name = "idle", .ranks = 2};

Reading resident_megabytes(const World& /*world*/, Sampler& /*sampler*/) {
  MPI_Barrier(MPI_COMM_WORLD);
  const std::unique_ptr<FILE, int (*)(FILE*)> statm{std::fopen("/proc/self/statm", "r"), std::fclose};
  double pages = 0;
  if (!statm || std::fscanf(statm.get(), "%*s %lf", &pages) != 1) {
    throw std::runtime_error("cannot read /proc/self/statm");
  }
  return {.value = pages * static_cast<double>(sysconf(_SC_PAGESIZE)) / 1e6};
}

/// Rank 0 waits for a message that comes after a second. All of its threads count.
Reading blocked_cpu_percent(const World& world, Sampler& /*sampler*/) {
  MPI_Barrier(MPI_COMM_WORLD);
  if (world.rank == 1) {
    sleep(1);
    MPI_Send(nullptr, 0, MPI_BYTE, 0, 0, MPI_COMM_WORLD);
    return {};
  }
  const double start = seconds_now();
  const std::clock_t cpu_start = std::clock();
  MPI_Recv(nullptr, 0, MPI_BYTE, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  const double cpu_seconds = static_cast<double>(std::clock() - cpu_start) / CLOCKS_PER_SEC;
  return {.value = 100 * cpu_seconds / (seconds_now() - start)};
}

}  // namespace

Cases idle_cases() {
  return {
      {"idle.memory", kIdle, "MB", resident_megabytes},
      {"idle.blocked-cpu", kIdle, "%", blocked_cpu_percent},
  };
}

}  // namespace halyard::bench
