#pragma once

// How a rank lays out what it sends in a collective that only moves data: as one stream, which it posts chunk by chunk.

#include <utility>

#include "mpi/coll/shared/site.h"

namespace halyard::mpi::coll::shared {

enum class Contents {
  /// One block, for all readers. The label is its size.
  common,
  /// A block for each other member, from the next one on round the ring, so that all have something to read at any
  /// time. The label is the size of one.
  equal_blocks,
  /// The same behind a table of where each but the last ends. The label is the size of the whole.
  varying_blocks,
};

/// The streams of one call, as one member sees them. `block_for(member)` gives the buffer that it sends that member.
template <Contents contents>
class Streams {
 public:
  explicit Streams(const Area& area) : rank_(area.rank()), others_(area.size() - 1) {}

  std::size_t total_for(Area::Label label) const {
    return contents == Contents::equal_blocks ? label * others_ : label;
  }

  int blocks() const { return contents == Contents::common ? 1 : others_; }
  /// Whose block has this place in the own stream.
  int member_at(int index) const {
    if (contents == Contents::common) return rank_;
    return rank_ + index < others_ ? rank_ + index + 1 : rank_ + index - others_;
  }
  Area::Label own_label(const auto& block_for) const {
    Area::Label label = table_size();
    const int counted = contents == Contents::varying_blocks ? others_ : 1;
    for (int index = 0; index < counted; ++index) label += block_for(member_at(index)).size;
    return label;
  }
  /// Returns where the first block goes.
  std::byte* write_table(std::byte* to, const auto& block_for) const {
    TableEntry end = table_size();
    for (int index = 0; index * sizeof end < table_size(); ++index) {
      store(to + index * sizeof end, end += block_for(member_at(index)).size);
    }
    return to + table_size();
  }

  /// Where this rank's block begins and ends in the stream whose first post is `head`.
  std::pair<std::size_t, std::size_t> locate(int writer, const Area::Post& head) const {
    if (contents == Contents::common) return {0, head.label};
    const int index = writer < rank_ ? rank_ - writer - 1 : rank_ - writer + others_;
    if (contents == Contents::equal_blocks) return {index * head.label, (index + 1) * head.label};
    const auto end_of = [&](int block) { return load<TableEntry>(head.data + block * sizeof(TableEntry)); };
    return {index == 0 ? table_size() : end_of(index - 1), index + 1 == others_ ? head.label : end_of(index)};
  }

 private:
  using TableEntry = std::uint64_t;

  std::size_t table_size() const {
    return contents == Contents::varying_blocks ? (others_ - 1) * sizeof(TableEntry) : 0;
  }

  int rank_;
  int others_;
};

}  // namespace halyard::mpi::coll::shared
