#pragma once

// One message for each other rank of a team, a window of them at a time. The last window is left under way, so that the
// caller can do local work meanwhile.

#include "mpi/coll/blocks.h"
#include "mpi/coll/executor.h"

namespace halyard::mpi::coll {

/// Limits how many transfers in each direction are under way.
class Window {
 public:
  /// 0 is as many as an executor can take.
  explicit Window(int size = 0) : size_(size == 0 ? max_transfers : std::min(size, max_transfers)) {}

  int size() const { return size_; }
  /// Comes before each transfer.
  template <class Executor>
  void make_room(Executor& executor) {
    if (used_++ < size_) return;
    executor.wait();
    used_ = 1;
  }

 private:
  int size_;
  int used_ = 0;
};

/// Calls `start(rank)`, which starts at most one transfer each way, for each rank but this one.
template <class Executor, class Start>
void for_others(Executor& executor, const Team& team, const Start& start, Window window = Window()) {
  for (int rank = 0; rank < team.size(); ++rank) {
    if (team.is_self(rank)) continue;
    window.make_room(executor);
    start(rank);
  }
}

template <class Executor>
void send_to_all(Executor& executor, const Team& team, const Blocks& blocks, Window window = Window()) {
  for_others(
      executor, team, [&](int rank) { executor.send(team[rank], blocks[rank]); }, window);
}

template <class Executor>
void receive_from_all(Executor& executor, const Team& team, const Blocks& blocks) {
  for_others(executor, team, [&](int rank) { executor.receive(team[rank], blocks[rank]); });
}

/// Each rank sends to the one a distance ahead while it receives from the one as far behind, so the two ends of a
/// message are in the same window and no rank is everybody's first target. Two groups count round the larger.
template <class Executor, class Received>
void exchange_with_all(Executor& executor, const Team& team, const Blocks& sent, const Received& received,
                       bool skips_empty = false, Window window = Window()) {
  if (team.size() == 2 && !team.is_remote()) {
    // As in an executor's `exchange`, the message travels while the receive is posted.
    const int other = 1 - team.rank();
    executor.send(team[other], sent[other]);
    return executor.receive(team[other], received[other]);
  }
  const Count ring = team.is_remote() ? std::max(team.size(), team.comm().size()) : team.size();
  const auto with_block = [&](const auto& blocks, Count distance, const auto& start) {
    const Count position = team.rank() + distance;
    const auto rank = static_cast<int>(position < ring ? position : position - ring);
    if (rank >= team.size()) return;
    const Data block = blocks[rank];
    if (!skips_empty || packed_size(block) != 0) start(team[rank], block);
  };
  for (Count first = team.is_remote() ? 0 : 1; first < ring; first += window.size()) {
    const Count end = std::min(first + window.size(), ring);
    for (Count distance = first; distance < end; ++distance) {
      with_block(received, ring - distance,
                 [&](const Partner& from, const Data& data) { executor.receive(from, data); });
    }
    for (Count distance = first; distance < end; ++distance) {
      with_block(sent, distance, [&](const Partner& to, const Data& data) { executor.send(to, data); });
    }
    if (end < ring) executor.wait();
  }
}

}  // namespace halyard::mpi::coll
