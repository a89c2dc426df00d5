#include "launcher/tune/calls.h"

#include <mpi.h>

#include <algorithm>

#include "runtime/error.h"

namespace halyard::tune {
namespace {

using tuned::Collective;
using enum Collective;

/// From one size that is timed to the next.
constexpr int growth = 4;

bool is_among(Collective collective, std::initializer_list<Collective> some) {
  return std::ranges::count(some, collective) != 0;
}

/// In the larger of a rank's buffers.
std::int64_t blocks_of(Collective collective, int ranks) {
  return is_among(collective, {allreduce, barrier, bcast, exscan, reduce, scan}) ? 1 : ranks;
}

bool rules_see_size(Collective collective) { return !is_among(collective, {alltoallv, barrier, exscan, scan}); }

/// Half way to the neighbouring sizes, on a logarithmic scale. Sizes beyond the largest keep the default.
tuned::Interval bytes_decided_by(Collective collective, int count, int ranks) {
  const std::int64_t blocks = collective == allgatherv ? 1 : blocks_of(collective, ranks);
  const std::int64_t bytes = blocks * count * std::int64_t{sizeof(double)};
  return {count == 1 ? 0 : bytes / (growth / 2) + 1, bytes * (growth / 2)};
}

std::vector<int> counts_up_to(std::int64_t max_size, Collective collective, int ranks) {
  const std::int64_t most = max_size / std::int64_t{sizeof(double)} / blocks_of(collective, ranks);
  std::vector<int> counts{1};
  while (collective != barrier && counts.back() <= most / growth) counts.push_back(counts.back() * growth);
  return counts;
}

}  // namespace

std::vector<Trial> plan_trials(const Options& options, int ranks) {
  std::vector<Trial> trials;
  for (const Collective collective : options.collectives) {
    const std::vector<int> counts = counts_up_to(options.max_size, collective, ranks);
    if (rules_see_size(collective)) {
      for (const int count : counts)
        trials.push_back({collective, bytes_decided_by(collective, count, ranks), {count}});
    } else if (counts.size() < 3) {
      trials.push_back({collective, {}, counts});
    } else {
      trials.push_back({collective, {}, {counts.front(), counts[counts.size() / 2], counts.back()}});
    }
  }
  std::ranges::stable_sort(trials, {}, [](const Trial& trial) { return trial.counts.back(); });
  return trials;
}

Call::Call(Collective collective, int count, int ranks)
    : collective_(collective),
      count_(count),
      counts_(ranks, count),
      sent_(blocks_of(collective, ranks) * count),
      received_(sent_.size()) {
  for (std::size_t start = 0; start < sent_.size(); start += count) displacements_.push_back(static_cast<int>(start));
}

void Call::make() {
  root_ = (root_ + 1) % static_cast<int>(counts_.size());
  const double* const in = sent_.data();
  double* const out = received_.data();
  const int* const counts = counts_.data();
  const int* const starts = displacements_.data();
  MPI_Datatype type = MPI_DOUBLE;
  MPI_Comm world = MPI_COMM_WORLD;
  // clang-format off
  switch (collective_) {
    case allgather: MPI_Allgather(in, count_, type, out, count_, type, world); break;
    case allgatherv: MPI_Allgatherv(in, count_, type, out, counts, starts, type, world); break;
    case allreduce: MPI_Allreduce(in, out, count_, type, MPI_SUM, world); break;
    case alltoall: MPI_Alltoall(in, count_, type, out, count_, type, world); break;
    case alltoallv: MPI_Alltoallv(in, counts, starts, type, out, counts, starts, type, world); break;
    case barrier: MPI_Barrier(world); break;
    case bcast: MPI_Bcast(out, count_, type, root_, world); break;
    case exscan: MPI_Exscan(in, out, count_, type, MPI_SUM, world); break;
    case gather: MPI_Gather(in, count_, type, out, count_, type, root_, world); break;
    case reduce: MPI_Reduce(in, out, count_, type, MPI_SUM, root_, world); break;
    case reduce_scatter: MPI_Reduce_scatter(in, out, counts, type, MPI_SUM, world); break;
    case reduce_scatter_block: MPI_Reduce_scatter_block(in, out, count_, type, MPI_SUM, world); break;
    case scan: MPI_Scan(in, out, count_, type, MPI_SUM, world); break;
    case scatter: MPI_Scatter(in, count_, type, out, count_, type, root_, world); break;
    default: throw Error("{} cannot be timed", tuned::entry_of(collective_).name);
  }
  // clang-format on
}

}  // namespace halyard::tune
