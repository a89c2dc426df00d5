#pragma once

#include <optional>

#include "mpi/coll/pieces.h"
#include "mpi/coll/team.h"

namespace halyard::mpi::coll {

/// What the application calls the arguments that describe some blocks.
struct BlockNames {
  const char* buffer;
  const char* counts;
  const char* displacements;
  const char* type;
};

/// A buffer with one block for each rank. It refers to the caller's arrays.
class Blocks {
 public:
  /// Blocks like `first`, one after another.
  static Blocks regular(const Data& first) { return {Shape::regular, first, first.count}; }
  /// The same block for every rank.
  static Blocks repeated(const Data& block) { return {Shape::regular, block, 0}; }
  /// `whole`, cut into `parts` that are as even as can be.
  static Blocks split(const Data& whole, int parts) {
    return {Shape::split, {whole.address, whole.count / parts, whole.type}, whole.count % parts};
  }
  /// The displacements are in elements.
  static Blocks varying(void* address, Integers counts, Integers displacements, Datatype& type) {
    return {Shape::varying, {address, 0, &type}, 0, counts, displacements};
  }

  /// These two check the application's arguments for so many ranks. With a datatype each, displacements are in bytes.
  static Blocks checked(int ranks, const void* address, Integers counts, Integers displacements, MPI_Datatype type,
                        const BlockNames& names);
  static Blocks checked(int ranks, const void* address, Integers counts, Integers displacements,
                        const MPI_Datatype* types, const BlockNames& names);

  Data operator[](int rank) const {
    return shape_ == Shape::regular ? slice(first_, rank * step_, first_.count) : irregular(rank);
  }
  /// For where a call would show in the time of a short collective.
  [[gnu::always_inline]] layout::Buffer buffer_of(int rank) const {
    if (shape_ != Shape::varying || counts_[rank] == 0) return (*this)[rank].buffer();
    return slice(first_, displacements_[rank], counts_[rank]).buffer();
  }
  /// Some neighbours as one piece. The blocks are regular or a split.
  Data run(int first, int number) const {
    return slice(first_, start_of(first), start_of(first + number) - start_of(first));
  }
  /// Unless each block has its own.
  Datatype& type() const { return *first_.type; }
  /// Whether every rank knows the size of all blocks from that of its own.
  bool is_regular() const { return shape_ == Shape::regular; }

  /// The bytes in `number` blocks, from the team's rank `first` on, round the ring.
  Count packed_size(const Team& team, int first, Count number) const;
  Count packed_size(const Team& team) const { return packed_size(team, 0, team.size()); }

 private:
  enum class Shape { regular, split, varying, typed };

  Blocks(Shape shape, const Data& first, Count step, Integers counts = none(), Integers displacements = none())
      : shape_(shape), first_(first), step_(step), counts_(counts), displacements_(displacements) {}

  static Integers none() { return Integers(std::span<const int>()); }
  Count start_of(int rank) const {
    return shape_ == Shape::split ? rank * first_.count + std::min<Count>(rank, step_) : rank * step_;
  }
  Data irregular(int rank) const;
  void check(int ranks, MPI_Datatype type, const BlockNames& names) const;

  Shape shape_;
  Data first_;
  Count step_;  ///< Elements from one regular block to the next; or how many of a split's blocks are one longer.
  Integers counts_;
  Integers displacements_;
  const MPI_Datatype* types_ = nullptr;
};

/// Throws unless `counts` holds a count for each of so many ranks.
void check_counts(int ranks, Integers counts, const char* name);

/// A rank's own data; empty for MPI_IN_PLACE, if that is allowed.
inline std::optional<Data> own_data(const UncheckedData& data, bool may_be_in_place) {
  if (may_be_in_place && data.in_place()) return std::nullopt;
  return data.checked();
}

enum class Packing { pack, unpack };

/// Copies between blocks and `packed`, which holds all blocks in the order that begins with rank `first`. Leaves out
/// the first `skipped` of them.
template <Packing direction, class Executor>
void copy_packed(Executor& executor, const Team& team, const Blocks& blocks, int first, const Stream& packed,
                 int skipped = 0) {
  Count offset = blocks.packed_size(team, first, skipped);
  for (int index = skipped; index < team.size(); ++index) {
    const Data block = blocks[team.after(first, index)];
    const Stream place = packed.part(offset, packed_size(block));
    direction == Packing::pack ? executor.copy(block, place) : executor.copy(place, block);
    offset += place.size();
  }
}

}  // namespace halyard::mpi::coll
