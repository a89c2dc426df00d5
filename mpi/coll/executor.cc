#include "mpi/coll/executor.h"

#include <algorithm>

#include "mpi/errors/errhandler.h"

namespace halyard::mpi::coll {

void SizeCheck::copy(const layout::Buffer& from, const layout::Buffer& to) {
  note(this_rank, from.size, to.size);
  const std::size_t size = std::min(from.size, to.size);
  const bool is_in_place = from.base == to.base && from.layout == to.layout;
  if (size == 0 || is_in_place) return;
  layout::copy(from, to, size);
  if (pml::job_is_mixed) pml::convert_copy(from, to, size);
}

bool SizeCheck::has_fatal_errors(const Comm& comm) { return comm.errhandler()->is_fatal(); }

std::string SizeCheck::describe() const {
  const std::string other = rank_ == this_rank ? "this rank" : halyard::format("rank {}", rank_);
  switch (found_) {
    case Disagreement::nothing_sent:
      return halyard::format("{} has made this call without sending what this rank waits for", other);
    case Disagreement::nothing_expected:
      return halyard::format("{} has made this call without receiving what this rank sent", other);
    case Disagreement::algorithm:
      return halyard::format("{} runs algorithm {} and this rank algorithm {}, so their sizes or settings differ",
                             other, theirs_, ours_);
    default:
      return halyard::format("{} sent {} bytes where {} were expected", other, theirs_, ours_);
  }
}

void SizeCheck::throw_mismatch() const {
  throw MpiError(MPI_ERR_TRUNCATE, "{}", describe())
      .note("in a collective, the counts and datatypes of senders and receivers must describe the same amount of data");
}

}  // namespace halyard::mpi::coll
