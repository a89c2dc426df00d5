#include "mpi/coll/pieces.h"

#include <cstddef>

namespace halyard::mpi::coll {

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
