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

/// What a transfer or a copy moves: some `Data`, or a packed copy of some. The copy keeps its datatype's signature,
/// by which a receiver converts what an unlike host has sent.
struct Stream {
  Stream(const Data& data) : buffer(data.buffer()), type(data.type) {}  // NOLINT(google-explicit-constructor)

  Count size() const { return static_cast<Count>(buffer.size); }
  /// Of a contiguous stream. Between unlike hosts, `offset` has to be where an element starts.
  Stream part(Count offset, Count bytes) const {
    Stream piece = *this;
    piece.buffer.base += offset;
    piece.buffer.size = static_cast<std::size_t>(bytes);
    return piece;
  }

  layout::Buffer buffer;
  Datatype* type;
};

/// So many bytes of the datatype's elements, packed.
inline Stream packed_at(std::byte* address, Datatype& type, Count bytes) {
  Stream packed = Data{nullptr, 0, &type};
  packed.buffer.base = address;
  packed.buffer.kind = layout::Buffer::Kind::contiguous;
  return packed.part(0, bytes);
}

template <class Executor>
Stream scratch_packed(Executor& executor, Datatype& type, Count bytes) {
  return packed_at(executor.scratch(static_cast<std::size_t>(bytes)), type, bytes);
}

/// What one buffer for sending and receiving amounts to in a collective.
enum class Aliasing : bool { is_in_place, overwrites_unsent_data };

/// Throws, unless the two only seem to be one buffer or that is harmless and allowed.
[[gnu::cold]] void refuse_aliasing(Data sent, Data received, Aliasing aliasing);

/// Takes what this rank sends, and where it receives the same part.
inline void check_separate(const Data& sent, const Data& received, Aliasing aliasing = Aliasing::is_in_place) {
  if (sent.address == received.address) [[unlikely]]
    refuse_aliasing(sent, received, aliasing);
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
