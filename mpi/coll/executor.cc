#include "mpi/coll/executor.h"

#include <algorithm>

#include "mpi/errors/errhandler.h"

namespace halyard::mpi::coll {

void SizeCheck::copy(const layout::Buffer& from, const layout::Buffer& to) {
  note(this_rank, from.size, to.size);
  const std::size_t size = std::min(from.size, to.size);
  // Many programs pass their own block of the receive buffer where they mean MPI_IN_PLACE.
  const bool is_in_place = from.base == to.base && from.layout == to.layout;
  if (size == 0 || is_in_place) return;
  layout::copy(from, to, size);
  if (pml::job_is_mixed) pml::convert_copy(from, to, size);
}

bool SizeCheck::has_fatal_errors(const Comm& comm) { return comm.errhandler()->is_fatal(); }

void SizeCheck::throw_mismatch() const {
  const std::string sender = source_ == this_rank ? "this rank" : halyard::format("rank {}", source_);
  throw MpiError(MPI_ERR_TRUNCATE, "{} sent {} bytes where {} were expected", sender, offered_, expected_)
      .note("in a collective, the counts and datatypes of senders and receivers must describe the same amount of data");
}

}  // namespace halyard::mpi::coll
