#include "contrib/bench/program/sampler.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <stdexcept>
#include <string>
#include <system_error>

namespace halyard::bench {
namespace {

// Libraries set up fast paths and choose methods over their first messages, so a warm-up has this many operations,
// unless they would take longer than this many samples.
constexpr long kWarmUpOperations = 600;
constexpr double kLongestWarmUp = 5;

/// The slowest rank's time, on all ranks.
double time_run(Workload& workload, long iterations) {
  MPI_Barrier(MPI_COMM_WORLD);
  const double start = seconds_now();
  workload.run(iterations);
  const double mine = seconds_now() - start;
  double slowest = 0;
  MPI_Allreduce(&mine, &slowest, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return slowest;
}

/// The MPI under test carries only the mapping's name.
Probe* map_shared_probe(int rank) {
  int owner = getpid();
  MPI_Bcast(&owner, 1, MPI_INT, 0, MPI_COMM_WORLD);
  const std::string name = "/halyard-bench-" + std::to_string(owner);
  const int fd = shm_open(name.c_str(), O_CREAT | O_RDWR, 0600);
  void* mapping = MAP_FAILED;
  if (fd >= 0 && ftruncate(fd, sizeof(Probe)) == 0) {
    mapping = mmap(nullptr, sizeof(Probe), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
  }
  if (mapping == MAP_FAILED) throw std::system_error(errno, std::generic_category(), "cannot map " + name);
  close(fd);
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank == 0) shm_unlink(name.c_str());
  return static_cast<Probe*>(mapping);
}

}  // namespace

void require_correct(const Workload& workload, int seed) {
  if (!workload.correct(seed)) throw std::runtime_error("wrong result");
}

void Sampler::Unmap::operator()(Probe* probe) const { munmap(probe, sizeof(Probe)); }

Reading Sampler::sample(Workload& workload) {
  workload.prepare(1);
  const long iterations = warm_up(workload);
  Reading reading;
  reading.probe_before = distance();
  reading.value = time_run(workload, iterations) * 1e6 / static_cast<double>(iterations * workload.operations());
  reading.probe_after = distance();
  require_correct(workload, 1);

  // The warm-up left the same bytes behind, so only new ones show that data still moves.
  workload.prepare(2);
  workload.run(1);
  require_correct(workload, 2);
  return reading;
}

long Sampler::warm_up(Workload& workload) const {
  time_run(workload, 1);  // Pays for connections, which would spoil the estimate.
  double spent = 0;
  long operations = 0;
  for (long batch = 1;;) {
    const double seconds = time_run(workload, batch);
    spent += seconds;
    operations += batch * workload.operations();
    if (seconds < sample_seconds_ / 8) {
      batch *= 2;
    } else if (operations >= kWarmUpOperations || spent >= kLongestWarmUp * sample_seconds_) {
      return std::max(1L, static_cast<long>(static_cast<double>(batch) * sample_seconds_ / seconds));
    }
  }
}

double Sampler::distance() {
  if (world_.size != 2 || world_.hosts != 1) return 0;
  if (!probe_) probe_.reset(map_shared_probe(world_.rank));
  MPI_Barrier(MPI_COMM_WORLD);
  return probe_->measure(world_.rank);
}

}  // namespace halyard::bench
