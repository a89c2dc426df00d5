// Packed data is the stream that a message carries, with nothing added. In a job of unlike hosts its numbers are in
// the canonical representation, whatever the communicator.

#include "mpi/api/arguments.h"
#include "mpi/api/datatype.h"
#include "mpi/datatype/type_map.h"
#include "mpi/env/state.h"
#include "runtime/words.h"
#include "transport/layout/conversion.h"
#include "transport/layout/external32.h"

namespace halyard::mpi {
namespace {

struct PackedNames {
  const char* buffer;
  const char* size;
};

/// The next `needed` bytes of a packed buffer, which `position` then passes.
MutableBytes take(const void* buffer, Count size, Count& position, std::size_t needed, PackedNames names) {
  not_negative(position, "position", MPI_ERR_ARG);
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

Representation packed_representation() {
  return current_job()->is_mixed ? layout::canonical_representation : native_representation;
}

}  // namespace

void pack(const Data& inbuf, void* outbuf, Count outsize, Count& position, Comm& /*comm*/) {
  const layout::Buffer from = inbuf.buffer();
  const MutableBytes to = take(outbuf, outsize, position, from.size, {"outbuf", "outsize"});
  layout::pack(from, 0, to);
  const layout::Conversion conversion{native_representation, packed_representation()};
  if (!conversion.changes_nothing()) conversion.apply(inbuf.type->map().signature, to);
}

void unpack(const void* inbuf, Count insize, Count& position, const Data& outbuf, Comm& /*comm*/) {
  const layout::Buffer to = outbuf.buffer();
  layout::unpack(take(inbuf, insize, position, to.size, {"inbuf", "insize"}), to, 0);
  const layout::Conversion conversion{packed_representation(), native_representation};
  if (!conversion.changes_nothing()) conversion.apply(to, to.size);
}

Count pack_size(Count incount, Datatype& datatype, Comm& /*comm*/) {
  Count size = 0;
  return __builtin_mul_overflow(incount, datatype.size(), &size) ? MPI_UNDEFINED : size;
}

Count pack_external_size(std::string_view datarep, Count incount, Datatype& datatype) {
  if (datarep != "external32") {
    throw MpiError(MPI_ERR_UNSUPPORTED_DATAREP, "datarep is {}, but only \"external32\" can be packed", quote(datarep));
  }
  const Count each = datatype.map().signature.external_bytes();
  Count size = 0;
  if (__builtin_mul_overflow(incount, each, &size)) {
    throw MpiError(MPI_ERR_VALUE_TOO_LARGE, "{} elements of {} bytes exceed 64 bits", incount, each);
  }
  return size;
}

void pack_external(std::string_view datarep, const Data& inbuf, void* outbuf, Count outsize, Count& position) {
  const auto size = static_cast<std::size_t>(pack_external_size(datarep, inbuf.count, *inbuf.type));
  Count next = position;
  const MutableBytes to = take(outbuf, outsize, next, size, {"outbuf", "outsize"});
  if (const std::optional<std::string> misfit = layout::pack_external(inbuf.buffer(), to)) {
    throw MpiError(MPI_ERR_CONVERSION, "{} does not fit external32, where a long has 4 bytes and a wchar_t has 2",
                   *misfit)
        .note("MPI_INT64_T, MPI_UINT64_T and MPI_UINT32_T keep their size");
  }
  position = next;
}

void unpack_external(std::string_view datarep, const void* inbuf, Count insize, Count& position, const Data& outbuf) {
  const auto size = static_cast<std::size_t>(pack_external_size(datarep, outbuf.count, *outbuf.type));
  layout::unpack_external(take(inbuf, insize, position, size, {"inbuf", "insize"}), outbuf.buffer());
}

}  // namespace halyard::mpi
