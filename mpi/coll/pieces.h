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

/// Room for as many elements of the same datatype, laid out alike, as reductions need.
template <class Executor>
Data scratch_like(Executor& executor, const Data& data) {
  const Datatype& type = *data.type;
  const Count reach = std::max<Count>(data.count - 1, 0) * type.extent();
  // Operations may assign whole structures, with the padding that the datatype leaves out.
  const Count low = std::min(type.true_lower_bound(), type.lower_bound());
  const Count high = std::max(type.true_lower_bound() + type.true_extent(), type.lower_bound() + type.extent());
  const bool is_padded = high - low <= 2 * std::max(type.true_extent(), type.extent());
  const Count first = (is_padded ? low : type.true_lower_bound()) + std::min<Count>(reach, 0);
  const Count last = (is_padded ? high : type.true_lower_bound() + type.true_extent()) + std::max<Count>(reach, 0);
  // The elements' origin keeps the scratch space's alignment.
  const Count start = first & -static_cast<Count>(alignof(std::max_align_t));
  return {displaced(executor.scratch(static_cast<std::size_t>(last - start)), -start), data.count, data.type};
}

}  // namespace halyard::mpi::coll
