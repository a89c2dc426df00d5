// Packed data is the stream that a message carries, with nothing added.

#include "mpi/api/arguments.h"
#include "mpi/api/datatype.h"

namespace halyard::mpi {
namespace {

struct PackedNames {
  const char* buffer;
  const char* size;
};

/// The next `needed` bytes of a packed buffer, which `position` then passes.
MutableBytes take(const void* buffer, Count size, Count& position, std::size_t needed, PackedNames names) {
  if (position > size) throw MpiError(MPI_ERR_ARG, "position is {}, but {} is only {}", position, names.size, size);
  if (static_cast<Count>(needed) > size - position) {
    throw MpiError(MPI_ERR_TRUNCATE, "the data takes {} bytes, but only {} remain: {} is {} and position is {}", needed,
                   size - position, names.size, size, position);
  }
  if (needed == 0) return {};
  auto* start = static_cast<std::byte*>(const_cast<void*>(not_null(buffer, names.buffer))) + position;
  position += static_cast<Count>(needed);
  return {start, needed};
}

}  // namespace

void pack(const Data& inbuf, void* outbuf, Count outsize, Count& position, Comm& /*comm*/) {
  const layout::Buffer from = inbuf.buffer();
  layout::pack(from, 0, take(outbuf, outsize, position, from.size, {"outbuf", "outsize"}));
}

void unpack(const void* inbuf, Count insize, Count& position, const Data& outbuf, Comm& /*comm*/) {
  const layout::Buffer to = outbuf.buffer();
  layout::unpack(take(inbuf, insize, position, to.size, {"inbuf", "insize"}), to, 0);
}

Count pack_size(Count incount, Datatype& datatype, Comm& /*comm*/) {
  Count size = 0;
  return __builtin_mul_overflow(incount, datatype.size(), &size) ? MPI_UNDEFINED : size;
}

}  // namespace halyard::mpi
