#include "mpi/coll/pieces.h"

#include <cstddef>

#include "mpi/api/mpi_error.h"
#include "runtime/param/param.h"

namespace halyard::mpi::coll {
namespace {

const Param<bool> allow_aliasing{{
    .name = "coll_base_allow_aliasing",
    .help = "Take a collective's send buffer that is also its receive buffer for MPI_IN_PLACE, and not for an error. "
            "In an alltoall it is always an error",
    .default_value = true,
    .scope = Scope::local,
}};

}  // namespace

void refuse_aliasing(Data sent, Data received, Aliasing aliasing) {
  // Two datatypes may interleave.
  if (sent.type != received.type || packed_size(sent) == 0 || packed_size(received) == 0) return;
  if (aliasing == Aliasing::is_in_place && allow_aliasing.get()) return;
  throw MpiError(MPI_ERR_BUFFER, "this rank's data is at {} in both sendbuf and recvbuf", sent.address)
      .note("pass MPI_IN_PLACE");
}

Footprint footprint(const Datatype& type, Count count) {
  Footprint element{type.true_lower_bound(), type.true_lower_bound() + type.true_extent()};
  // Operations may assign whole structures, with the padding that the datatype leaves out. Bounds that lie far from
  // the data, as they can with absolute addresses, are no padding.
  const Footprint padded{std::min(element.start, type.lower_bound()),
                         std::max(element.end, type.lower_bound() + type.extent())};
  if (padded.end - padded.start <= 2 * std::max(type.true_extent(), type.extent())) element = padded;

  const Count reach = std::max<Count>(count - 1, 0) * type.extent();
  const Count start = element.start + std::min<Count>(reach, 0);
  return {start & -static_cast<Count>(alignof(std::max_align_t)), element.end + std::max<Count>(reach, 0)};
}

}  // namespace halyard::mpi::coll
