#pragma once

#include <algorithm>
#include <climits>

#include "mpi/comm/comm.h"

namespace halyard::mpi::coll {

/// Another rank in one collective call: how to send to it, and what its messages look like.
struct Partner {
  pml::Address address;
  pml::Pattern pattern;
};

/// Whether this process is the root that a collective's argument names.
inline bool is_root(const Comm& comm, int root) { return comm.is_inter() ? root == MPI_ROOT : root == comm.rank(); }

/// The ranks that an algorithm runs among, numbered from 0, and the tag of one call.
class Team {
 public:
  /// For the communicator's next collective. On an intercommunicator it is the remote group.
  Team(Comm& comm, Form form)
      : comm_(&comm), side_(&comm.peers()), rank_(comm.rank()), size_(comm.peer_count()), tag_(next_tag(comm, form)) {}

  /// Some ranks of a communicator, under a tag of the application's. This process is number `rank` of them.
  Team(Comm& comm, std::span<const int> members, int rank, int tag)
      : comm_(&comm),
        side_(&comm.peers()),
        members_(members.data()),
        rank_(rank),
        size_(static_cast<int>(members.size())),
        tag_(tag) {}

  Comm& comm() const { return *comm_; }
  /// This process's rank; in its own group, if the team is remote.
  int rank() const { return rank_; }
  int size() const { return size_; }
  int tag() const { return tag_; }
  bool is_remote() const { return comm_->is_inter() && side_ == &comm_->peers(); }
  bool is_self(int rank) const { return rank == rank_ && !is_remote(); }

  /// This process's own group, for the same call as a remote team.
  Team local() const {
    Team team = *this;
    team.side_ = &comm_->local();
    team.size_ = comm_->size();
    team.tag_ |= local_bit;
    return team;
  }

  /// Some ranks of a whole intracommunicator's team, for the same call. This process is number `rank` of them.
  Team part(std::span<const int> members, int rank) const { return {*comm_, members, rank, tag_}; }
  Team part(std::span<const int> members) const {
    return part(members, static_cast<int>(std::find(members.begin(), members.end(), rank_) - members.begin()));
  }

  Partner operator[](int rank) const {
    const int member = members_ == nullptr ? rank : members_[rank];
    return {side_->address(member, comm_->rank(), tag_, pml::Lane::collective), {member, tag_}};
  }

  /// The rank `distance` places after or before `rank`, round the ring. `distance` is at most the size.
  int after(int rank, Count distance) const {
    const Count sum = rank + distance;
    return static_cast<int>(sum < size_ ? sum : sum - size_);
  }
  int before(int rank, Count distance) const { return after(rank, size_ - distance); }
  Partner ahead(Count distance) const { return (*this)[after(rank_, distance)]; }
  Partner behind(Count distance) const { return (*this)[before(rank_, distance)]; }

  // These three take the tags of whole communicators' teams, as their messages carry them.
  static bool is_same_call(int tag, int other) { return (tag | local_bit) == (other | local_bit); }
  static bool has_begun(const Comm& comm, int tag) {
    const auto bits = static_cast<std::uint32_t>(tag - INT_MIN);
    const std::uint32_t calls_since = comm.collectives_begun(static_cast<Form>(bits >> 1 & 3)) - 1 - (bits >> 3);
    return calls_since % call_numbers < call_numbers / 2;
  }
  static pml::Address address_of_sender(const Comm& comm, pml::Pattern from) {
    const Side& side = (from.tag & local_bit) != 0 ? comm.local() : comm.peers();
    return side.address(from.source, comm.rank(), from.tag, pml::Lane::collective);
  }

 private:
  static constexpr std::uint32_t call_numbers = 1U << 27;
  /// Both groups of an intercommunicator have a rank 0, so the tag tells their messages apart.
  static constexpr int local_bit = 1;

  /// Far below the application's tags and the wildcards. Each form counts by itself, so that no number of blocking
  /// calls brings the count round to the tag of a request that is still in use.
  static int next_tag(Comm& comm, Form form) {
    const std::uint32_t call = comm.next_collective(form) % call_numbers;
    return INT_MIN + static_cast<int>(call << 3 | static_cast<std::uint32_t>(form) << 1);
  }

  Comm* comm_;
  const Side* side_;
  const int* members_ = nullptr;
  int rank_;
  int size_;
  int tag_;
};

}  // namespace halyard::mpi::coll
