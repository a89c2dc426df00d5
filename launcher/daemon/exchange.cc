#include "launcher/daemon/exchange.h"

namespace halyard::launcher {

void Exchange::arrive(const FenceReached& part) {
  arrived_.ranks += part.ranks;
  arrived_.data += part.data;
  if (arrived_.ranks >= ranks_in_subtree_) send_(parent_, std::exchange(arrived_, {}));
}

void Exchange::ask(int asker, int rank) {
  if (const auto found = known_.find(rank); found != known_.end()) return send_(asker, found->second);
  std::vector<int>& askers = askers_[rank];
  askers.push_back(asker);
  if (askers.size() == 1) send_(parent_, DataWanted{rank});
}

void Exchange::learn(const RankData& data) {
  const auto askers = askers_.extract(data.rank);
  if (askers.empty()) return;
  known_[data.rank] = data;
  for (const int asker : askers.mapped()) send_(asker, data);
}

}  // namespace halyard::launcher
