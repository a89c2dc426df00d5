#pragma once

#include "mpi/coll/blocks.h"
#include "mpi/op/op.h"

namespace halyard::mpi::coll::tuned {

/// The ranks among which blocks spread until each has all. In a broadcast the blocks are numbered from the root, which
/// has all from the start, and whose buffer is only read.
class Spreading {
 public:
  explicit Spreading(const Team& team) : team_(team), own_(team.rank()) {}
  Spreading(const Team& team, int root)
      : team_(team), first_(root), own_(team.before(team.rank(), root)), is_broadcast_(true) {}

  /// Each rank passes blocks on to the next.
  template <class Executor>
  void round_ring(Executor& executor, const Blocks& blocks) const {
    for (int step = 1; step < team_.size(); ++step) {
      receive(executor, team_.before(own_, 1), blocks[team_.before(own_, step)]);
      send(executor, team_.after(own_, 1), blocks[team_.before(own_, step - 1)]);
      executor.wait();
    }
  }

  template <class Executor>
  void by_doubling(Executor& executor, const Blocks& blocks) const {
    double_up(executor, blocks, 0, team_.size());
  }

 private:
  /// Each half of these ranks spreads its blocks, and then the halves swap. Where the lower has a rank more, the last
  /// of the upper serves that too.
  template <class Executor>
  void double_up(Executor& executor, const Blocks& blocks, int first, int number) const {  // NOLINT(misc-no-recursion)
    if (number == 1) return;
    const int upper = number / 2;
    const int lower = number - upper;
    const int middle = first + lower;
    const int last = first + number - 1;
    if (own_ < middle) {
      double_up(executor, blocks, first, lower);
      receive(executor, std::min(own_ + lower, last), blocks.run(middle, upper));
      if (own_ + lower <= last) send(executor, own_ + lower, blocks.run(first, lower));
    } else {
      double_up(executor, blocks, middle, upper);
      receive(executor, own_ - lower, blocks.run(first, lower));
      send(executor, own_ - lower, blocks.run(middle, upper));
      if (own_ == last && lower != upper) send(executor, middle - 1, blocks.run(middle, upper));
    }
    executor.wait();
  }

  bool has_all(int position) const { return is_broadcast_ && position == 0; }
  template <class Executor>
  void send(Executor& executor, int to, const Data& data) const {
    if (!has_all(to)) executor.send(team_[team_.after(first_, to)], data);
  }
  template <class Executor>
  void receive(Executor& executor, int from, const Data& data) const {
    if (!has_all(own_)) executor.receive(team_[team_.after(first_, from)], data);
  }

  const Team& team_;
  int first_ = 0;
  int own_;
  bool is_broadcast_ = false;
};

/// Each block's partial result goes once round the ring, and ends at the block's rank. The operation has to commute.
template <class Executor>
class RingReduction {
 public:
  /// No block is longer than `longest`. Unless in place, results overlap no input.
  RingReduction(Executor& executor, const Team& team, const Reduction& reduction, const Data& longest, bool is_in_place)
      : executor_(executor),
        team_(team),
        reduction_(reduction),
        is_in_place_(is_in_place),
        spare_{scratch_like(executor, longest), scratch_like(executor, longest)} {}

  void run(FunctionRef<Data(int rank)> input_for, const Data& result) {
    Data value = input_for(team_.before(team_.rank(), 1));
    for (int step = 2; step <= team_.size(); ++step) {
      const Data own = input_for(team_.before(team_.rank(), step));
      const Data landing = step == team_.size() && !is_in_place_ ? result : slice(spare_[step % 2], 0, own.count);
      executor_.exchange(team_.ahead(1), value, team_.behind(1), landing);
      executor_.combine(reduction_, own, landing, landing);
      value = landing;
    }
    executor_.copy(value, result);
  }

 private:
  Executor& executor_;
  const Team& team_;
  const Reduction& reduction_;
  bool is_in_place_;
  Data spare_[2];
};

}  // namespace halyard::mpi::coll::tuned
