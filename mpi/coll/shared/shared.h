#pragma once

// Collectives directly on a host's shared memory, blocking or nonblocking. Ranks and roots are members of the site.
// Persistent ones may be started in any order, which an area cannot serve.

#include "mpi/coll/arguments.h"

namespace halyard::mpi::coll::shared {

struct Site;

/// The site, and the communicator and form of a call.
struct Venue {
  Site* site;
  Comm& comm;
  Form form;

  explicit operator bool() const { return site != nullptr; }
  /// Whether there is a site, the elements are short enough for it, and the input is not immense.
  bool can_reduce(const Reduction& reduction, const Data& input) const {
    return site != nullptr && (packed_size(input) <= Count{cache_line} || can_cut(reduction, input));
  }
  bool can_cut(const Reduction& reduction, const Data& input) const;
};

MPI_Request barrier(const Venue& venue);
MPI_Request bcast(const Venue& venue, const Data& data, int root);

MPI_Request gather(const Venue& venue, const Fan& fan);
MPI_Request scatter(const Venue& venue, const Fan& fan, bool blocks_vary);
/// `own` is empty if this rank's block is in place already.
MPI_Request allgather(const Venue& venue, const std::optional<Data>& own, const Blocks& blocks);
/// Not in place.
MPI_Request alltoall(const Venue& venue, const Exchange& exchange);

MPI_Request reduce(const Venue& venue, const Operands& operands, int root);
MPI_Request allreduce(const Venue& venue, const Operands& operands);
MPI_Request reduce_scatter(const Venue& venue, const Shares& shares);
MPI_Request scan(const Venue& venue, const Operands& operands, bool is_inclusive);

}  // namespace halyard::mpi::coll::shared
