#pragma once

#include <bit>

#include "mpi/coll/accumulator.h"

namespace halyard::mpi::coll::tuned {

/// The largest power of two of a team's ranks. Each of the others, the guests, hands its input to the rank before it.
/// Corners keep the order of their ranks, and meet the nearest first, so operands stay in order too.
class Hypercube {
 public:
  explicit Hypercube(const Team& team)
      : team_(team),
        size_(static_cast<int>(std::bit_floor(static_cast<unsigned>(team.size())))),
        guests_(team.size() - size_) {}

  int size() const { return size_; }
  bool is_guest(int rank) const { return rank < 2 * guests_ && rank % 2 != 0; }
  bool is_guest() const { return is_guest(team_.rank()); }
  bool has_guest() const { return is_guest(team_.rank() + 1); }
  int corner_of(int rank) const { return rank < 2 * guests_ ? rank / 2 : rank - guests_; }
  int corner() const { return corner_of(team_.rank()); }
  /// The team's size, for the corner past the last.
  int rank_of(int corner) const { return corner < guests_ ? 2 * corner : corner + guests_; }

  /// The corner that differs from this one in `bit`, and which operand it holds.
  Partner across(int bit) const { return team_[rank_of(corner() ^ bit)]; }
  Operand operand_across(int bit) const { return (corner() & bit) != 0 ? Operand::left : Operand::right; }

  /// The part of `count` elements that a corner holds once they have been halved across each bit below `end_bit`.
  static Range share(int corner, int end_bit, Count count) {
    Range range{0, count};
    for (int bit = 1; bit < end_bit; bit *= 2) {
      const Count lower = range.count / 2;
      range = (corner & bit) == 0 ? Range{range.first, lower} : Range{range.first + lower, range.count - lower};
    }
    return range;
  }

 private:
  const Team& team_;
  int size_;
  int guests_;
};

/// Gives the guests' inputs to their hosts.
template <class Executor>
void fold_in(Executor& executor, const Team& team, const Hypercube& cube, Accumulator<Executor>& partial) {
  if (cube.is_guest()) {
    executor.send(team.behind(1), partial.value());
    executor.wait();
  } else if (cube.has_guest()) {
    partial.receive(team.ahead(1), Operand::right);
  }
}

/// Leaves each corner with its share of the result.
template <class Executor>
void reduce_by_halving(const Hypercube& cube, const Operands& operands, Accumulator<Executor>& partial) {
  const bool is_commutative = operands.reduction.is_commutative();
  for (int bit = 1; bit < cube.size(); bit *= 2) {
    const Data given = partial.value(Hypercube::share(cube.corner() ^ bit, 2 * bit, operands.input.count));
    partial.narrow(Hypercube::share(cube.corner(), 2 * bit, operands.input.count));
    partial.exchange(cube.across(bit), given, cube.across(bit),
                     is_commutative ? Operand::either : cube.operand_across(bit));
  }
}

}  // namespace halyard::mpi::coll::tuned
