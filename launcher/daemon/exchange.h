#pragma once

#include <unordered_map>
#include <vector>

#include "launcher/messages.h"
#include "runtime/owned.h"

namespace halyard::launcher {

/// One node's part in fences and in the direct modex. Both go from node to parent, and each node asks once for all
/// below it, so no link carries a rank's data twice. It does no I/O.
class Exchange : Pinned {
 public:
  /// Sends to a neighbour in the tree, or to this node's own ranks.
  using Send = std::function<void(int node, Message)>;

  Exchange(int parent, Send send) : parent_(parent), send_(std::move(send)) {}

  void set_ranks_in_subtree(int ranks) { ranks_in_subtree_ = ranks; }
  void arrive(const FenceReached& part);
  /// After a fence, ranks may have put something new.
  void forget() { known_.clear(); }

  void ask(int asker, int rank);
  void learn(const RankData& data);

 private:
  const int parent_;
  const Send send_;
  int ranks_in_subtree_ = 0;
  FenceReached arrived_{};
  std::unordered_map<int, RankData> known_;
  std::unordered_map<int, std::vector<int>> askers_;  ///< By rank.
};

}  // namespace halyard::launcher
