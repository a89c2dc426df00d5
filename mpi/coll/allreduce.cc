#include "mpi/api/coll.h"
#include "mpi/coll/bcast.h"
#include "mpi/coll/reduce.h"
#include "mpi/coll/run.h"

namespace halyard::mpi {
namespace coll {
namespace {

/// Runs `among_corners`, which leaves the result at each corner, and serves the guests.
template <class Executor, class Algorithm>
void on_hypercube(Executor& executor, const Team& team, const Operands& operands, const Algorithm& among_corners) {
  const Hypercube cube(team);
  Accumulator partial(executor, operands);
  fold_in(executor, team, cube, partial);
  if (cube.is_guest()) return executor.receive(team.behind(1), operands.output());
  among_corners(cube, partial);
  if (cube.has_guest()) executor.send(team.ahead(1), operands.output());
}

/// Both partners compute the same thing, with the operands in the same order even if the operation commutes: the
/// minimum of two zeros, or a sum of NaNs, depends on it, and all ranks are to get the same bits.
template <class Executor>
[[gnu::flatten]] void allreduce_recursive_doubling(Executor& executor, const Team& team, const Operands& operands) {
  on_hypercube(executor, team, operands, [](const Hypercube& cube, Accumulator<Executor>& partial) {
    for (int bit = 1; bit < cube.size(); bit *= 2) {
      const Partner partner = cube.across(bit);
      partial.exchange(partner, partial.value(), partner, cube.operand_across(bit));
    }
    partial.settle();
  });
}

/// Rabenseifner's algorithm. Each element is computed by one rank only.
template <class Executor>
void allreduce_halving_doubling(Executor& executor, const Team& team, const Operands& operands) {
  on_hypercube(executor, team, operands, [&](const Hypercube& cube, Accumulator<Executor>& partial) {
    reduce_by_halving(cube, operands, partial);
    partial.settle();
    const Data output = operands.output();
    for (int bit = cube.size() / 2; bit != 0; bit /= 2) {
      const auto share_of = [&](int corner) { return slice(output, Hypercube::share(corner, 2 * bit, output.count)); };
      executor.exchange(cube.across(bit), share_of(cube.corner()), cube.across(bit), share_of(cube.corner() ^ bit));
    }
  });
}

template <class Executor>
void allreduce_within(Executor& executor, const Team& team, const Operands& operands) {
  switch (choose_allreduce(packed_size(operands.input))) {
    case AllreduceAlgorithm::recursive_doubling:
      return allreduce_recursive_doubling(executor, team, operands);
    case AllreduceAlgorithm::halving_doubling:
      return allreduce_halving_doubling(executor, team, operands);
  }
}

template <class Executor>
void allreduce_between(Executor& executor, const Team& remote, const Operands& operands) {
  const Data total = reduce_to_leader(executor, remote.local(), operands.reduction, operands.input);
  if (remote.rank() == 0) executor.exchange(remote[0], total, remote[0], operands.output());
  bcast_within(executor, remote.local(), operands.output(), 0);
}

}  // namespace
}  // namespace coll

MPI_Request allreduce(const void* sendbuf, const Data& recvbuf, Op& op, Comm& comm, Form form) {
  const coll::Operands operands{Reduction(op, *recvbuf.type), coll::checked_input(sendbuf, recvbuf, !comm.is_inter()),
                                recvbuf.address};
  return coll::run(comm, form, [&](auto& executor, const coll::Team& team) {
    if (team.is_remote()) return coll::allreduce_between(executor, team, operands);
    coll::allreduce_within(executor, team, operands);
  });
}

}  // namespace halyard::mpi
