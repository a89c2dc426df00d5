#pragma once

// Parts of a collective's buffers, and scratch space in their shape.

#include <algorithm>

#include "mpi/api/data.h"

namespace halyard::mpi::coll {

/// In integers, since the address may be MPI_BOTTOM and the result lie outside any object.
inline void* displaced(const void* address, Count bytes) {
  return reinterpret_cast<void*>(reinterpret_cast<std::uintptr_t>(address) + static_cast<std::uintptr_t>(bytes));
}

inline Count packed_size(const Data& data) { return data.count * data.type->size(); }

inline Data slice(const Data& data, Count first, Count count) {
  return {displaced(data.address, first * data.type->extent()), count, data.type};
}

inline Data raw_bytes(void* address, Count bytes) { return {address, bytes, &resolve<Datatype>(MPI_BYTE, "MPI_BYTE")}; }

inline Data no_data() { return raw_bytes(nullptr, 0); }

template <class Executor>
Data scratch_bytes(Executor& executor, Count bytes) {
  return raw_bytes(executor.scratch(static_cast<std::size_t>(bytes)), bytes);
}

/// The bytes that some elements cover, counted from their origin. `start` is rounded down to keep their alignment.
struct Footprint {
  Count start;
  Count end;
};

Footprint footprint(const Datatype& type, Count count);

/// Room for as many elements of the same datatype, laid out alike, as reductions need.
template <class Executor>
Data scratch_like(Executor& executor, const Data& data) {
  const Datatype& type = *data.type;
  const auto [start, end] =
      type.is_predefined() ? Footprint{0, data.count * type.extent()} : footprint(type, data.count);
  return {displaced(executor.scratch(static_cast<std::size_t>(end - start)), -start), data.count, data.type};
}

}  // namespace halyard::mpi::coll
