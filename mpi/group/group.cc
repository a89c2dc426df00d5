#include "mpi/group/group.h"

#include <algorithm>
#include <numeric>

#include "mpi/api/arguments.h"
#include "mpi/api/group.h"

namespace halyard::mpi {
namespace {

constinit pml::PeerId this_process = 0;

using Peers = std::vector<pml::PeerId>;

void append_members(Peers& peers, const Group& group, FunctionRef<bool(int rank)> is_wanted) {
  for (int rank = 0; rank < group.size(); ++rank) {
    if (is_wanted(rank)) peers.push_back(group.peers()[rank]);
  }
}

Ref<Group> subgroup(const Group& group, FunctionRef<bool(int rank)> is_wanted) {
  Peers peers;
  append_members(peers, group, is_wanted);
  return make_group(peers);
}

void check_rank(Count rank, const Group& group, const char* array, std::size_t index) {
  if (rank < 0 || rank >= group.size()) {
    throw MpiError(MPI_ERR_RANK, "{}[{}] names rank {}, but the group has {} ranks", array, index, rank, group.size());
  }
}

/// The distinct ranks of a group that a list of ranks, or of ranges, names.
class Choice {
 public:
  Choice(const Group& group, std::span<const int> ranks) : group_(group), is_chosen_(group.size()) {
    for (std::size_t index = 0; index < ranks.size(); ++index) choose(ranks[index], "ranks", index);
  }

  Choice(const Group& group, std::span<const RankRange> ranges) : group_(group), is_chosen_(group.size()) {
    for (std::size_t index = 0; index < ranges.size(); ++index) {
      const auto [first, last, stride] = ranges[index];
      if (stride == 0 || (stride > 0 ? first > last : first < last)) {
        throw MpiError(MPI_ERR_ARG, "ranges[{}] never gets from {} to {} with a stride of {}", index, first, last,
                       stride);
      }
      for (Count rank = first; stride > 0 ? rank <= last : rank >= last; rank += stride) choose(rank, "ranges", index);
    }
  }

  Ref<Group> included() const { return make_group(chosen_); }
  Ref<Group> excluded() const {
    return subgroup(group_, [&](int rank) { return !is_chosen_[rank]; });
  }

 private:
  void choose(Count rank, const char* array, std::size_t index) {
    check_rank(rank, group_, array, index);
    if (is_chosen_[rank]) throw MpiError(MPI_ERR_RANK, "{}[{}] names rank {} a second time", array, index, rank);
    is_chosen_[rank] = true;
    chosen_.push_back(group_.peers()[static_cast<int>(rank)]);
  }

  const Group& group_;
  std::vector<bool> is_chosen_;
  Peers chosen_;
};

}  // namespace

int Group::rank_of(pml::PeerId peer) const {
  if (size_ > 1 && peers_.is_evenly_spaced()) {
    const Count rank = (Count{peer} - peers_[0]) / (Count{peers_[1]} - peers_[0]);
    return rank >= 0 && rank < size_ && peers_[static_cast<int>(rank)] == peer ? static_cast<int>(rank) : MPI_UNDEFINED;
  }
  if (ranks_by_peer_.empty()) {
    ranks_by_peer_.resize(size_);
    std::iota(ranks_by_peer_.begin(), ranks_by_peer_.end(), 0);
    std::sort(ranks_by_peer_.begin(), ranks_by_peer_.end(), [&](int a, int b) { return peers_[a] < peers_[b]; });
  }
  const auto found =
      std::partition_point(ranks_by_peer_.begin(), ranks_by_peer_.end(), [&](int rank) { return peers_[rank] < peer; });
  return found != ranks_by_peer_.end() && peers_[*found] == peer ? *found : MPI_UNDEFINED;
}

Ref<Group> make_group(std::span<const pml::PeerId> peers) {
  if (peers.empty()) return resolve<Group>(MPI_GROUP_EMPTY, "group");
  const auto self = std::find(peers.begin(), peers.end(), this_process);
  const int rank = self == peers.end() ? MPI_UNDEFINED : static_cast<int>(self - peers.begin());
  return make_ref<Group>(RankMap(peers), static_cast<int>(peers.size()), rank);
}

Ref<Group> join(const Group& first, const Group& second) {
  Peers peers;
  append_members(peers, first, [](int) { return true; });
  append_members(peers, second, [&](int rank) { return !first.contains(second.peers()[rank]); });
  return make_group(peers);
}

int compare(const Group& first, const Group& second) {
  if (&first == &second) return MPI_IDENT;
  if (first.size() != second.size()) return MPI_UNEQUAL;
  int result = MPI_IDENT;
  for (int rank = 0; rank < first.size(); ++rank) {
    if (first.peers()[rank] == second.peers()[rank]) continue;
    if (!second.contains(first.peers()[rank])) return MPI_UNEQUAL;
    result = MPI_SIMILAR;
  }
  return result;
}

void start_groups(pml::PeerId self) {
  this_process = self;
  auto* empty = new Group({}, 0, MPI_UNDEFINED);
  empty->retain();
  predefine(*empty, MPI_GROUP_EMPTY);
}

int group_size(Group& group) { return group.size(); }

int group_rank(Group& group) { return group.rank(); }

void group_translate_ranks(Group& group1, int /*n*/, std::span<const int> ranks1, Group& group2,
                           std::span<int> ranks2) {
  for (std::size_t index = 0; index < ranks1.size(); ++index) {
    const int rank = ranks1[index];
    if (rank != MPI_PROC_NULL) check_rank(rank, group1, "ranks1", index);
    ranks2[index] = rank == MPI_PROC_NULL ? rank : group2.rank_of(group1.peers()[rank]);
  }
}

int group_compare(Group& group1, Group& group2) { return compare(group1, group2); }

Ref<Group> group_union(Group& group1, Group& group2) { return join(group1, group2); }

Ref<Group> group_intersection(Group& group1, Group& group2) {
  return subgroup(group1, [&](int rank) { return group2.contains(group1.peers()[rank]); });
}

Ref<Group> group_difference(Group& group1, Group& group2) {
  return subgroup(group1, [&](int rank) { return !group2.contains(group1.peers()[rank]); });
}

Ref<Group> group_incl(Group& group, int /*n*/, std::span<const int> ranks) { return Choice(group, ranks).included(); }

Ref<Group> group_excl(Group& group, int /*n*/, std::span<const int> ranks) { return Choice(group, ranks).excluded(); }

Ref<Group> group_range_incl(Group& group, int n, const RankRange* ranges) {
  return Choice(group, checked_array(ranges, n, "ranges")).included();
}

Ref<Group> group_range_excl(Group& group, int n, const RankRange* ranges) {
  return Choice(group, checked_array(ranges, n, "ranges")).excluded();
}

// The entry point withdraws the handle. MPI_GROUP_EMPTY may be freed too, since constructors return it.
void group_free(Group& /*group*/) {}

}  // namespace halyard::mpi
