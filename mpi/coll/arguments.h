#pragma once

// Checked arguments that several algorithms share. Those of plain reductions are `Operands`.

#include "mpi/coll/accumulator.h"
#include "mpi/coll/blocks.h"

namespace halyard::mpi::coll {

/// The arguments of a gather or scatter that count at this rank.
struct Fan {
  int root;
  std::optional<Blocks> blocks;  ///< At the root only.
  std::optional<Data> own;       ///< Empty at a root that works in place, or whose group takes no part.

  /// Has the signature of any regular block.
  Data block() const { return blocks ? (*blocks)[0] : *own; }
};

/// Of an all-to-all exchange.
struct Exchange {
  const Blocks& sent;  ///< The same as `received`, if in place.
  const Blocks& received;
  bool is_in_place;
};

/// Of a reduction whose result is scattered.
struct Shares {
  Reduction reduction;
  Data input;
  Data output;
  /// Where each rank's share starts, and the last ends. Null if all are as long as `output`.
  const Count* starts;

  /// The shares of the ranks from `first` up to `end`.
  Range range(int first, int end) const {
    if (starts == nullptr) return {first * output.count, (end - first) * output.count};
    return {starts[first], starts[end] - starts[first]};
  }
  /// A rank's share of a buffer like the input.
  Data of(int rank, const Data& whole) const { return slice(whole, range(rank, rank + 1)); }
  /// Then the output lies over input that may be yet to be sent.
  bool is_in_place() const { return input.address == output.address; }
};

}  // namespace halyard::mpi::coll
