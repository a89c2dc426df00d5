#include "mpi/coll/blocks.h"

#include "mpi/api/arguments.h"

namespace halyard::mpi::coll {

void check_counts(int ranks, Integers counts, const char* name) {
  if (counts.is_null()) throw_null(name);
  for (int rank = 0; rank < ranks; ++rank) {
    if (counts[rank] < 0) throw_negative(counts[rank], halyard::format("{}[{}]", name, rank).c_str(), MPI_ERR_COUNT);
  }
}

[[gnu::flatten]] Blocks Blocks::checked(int ranks, const void* address, Integers counts, Integers displacements,
                                        MPI_Datatype type, const BlockNames& names) {
  const Blocks blocks = varying(const_cast<void*>(address), counts, displacements, committed_type(type, names.type));
  blocks.check(ranks, type, names);
  return blocks;
}

Blocks Blocks::checked(int ranks, const void* address, Integers counts, Integers displacements,
                       const MPI_Datatype* types, const BlockNames& names) {
  Blocks blocks(Shape::typed, raw_bytes(const_cast<void*>(address), 0), 0, counts, displacements);
  blocks.types_ = not_null(types, names.type);
  blocks.check(ranks, MPI_DATATYPE_NULL, names);
  return blocks;
}

void Blocks::check(int ranks, MPI_Datatype type, const BlockNames& names) const {
  check_counts(ranks, counts_, names.counts);
  if (displacements_.is_null()) throw_null(names.displacements);
  Count largest = 0;
  for (int rank = 0; rank < ranks; ++rank) largest = std::max(largest, counts_[rank]);
  // With one datatype, all blocks pass if the largest does.
  if (types_ == nullptr) {
    UncheckedData{first_.address, largest, type, {names.buffer, names.counts, names.type}}.checked();
    return;
  }
  for (int rank = 0; rank < ranks; ++rank) {
    if (counts_[rank] == 0) continue;
    // Displacements in bytes may be absolute addresses.
    const bool is_absolute = first_.address == MPI_BOTTOM;
    const void* address = displaced(first_.address, is_absolute ? displacements_[rank] : 0);
    UncheckedData{address, counts_[rank], types_[rank], {names.buffer, names.counts, names.type}}.checked();
  }
}

Data Blocks::irregular(int rank) const {
  if (shape_ == Shape::split) return run(rank, 1);
  // An empty block's displacement and datatype mean nothing.
  if (counts_[rank] == 0) return first_;
  if (shape_ == Shape::varying) return slice(first_, displacements_[rank], counts_[rank]);
  return {displaced(first_.address, displacements_[rank]), counts_[rank], &resolve<Datatype>(types_[rank], "datatype")};
}

Count Blocks::packed_size(const Team& team, int first, Count number) const {
  if (is_regular()) return number * coll::packed_size(first_);
  Count bytes = 0;
  for (Count index = 0; index < number; ++index) bytes += coll::packed_size(irregular(team.after(first, index)));
  return bytes;
}

}  // namespace halyard::mpi::coll
