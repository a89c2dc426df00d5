#include <algorithm>

#include "rmaps/job.h"

namespace halyard::rmaps {
namespace {

using By = RankPolicy::By;

struct Candidate {
  /// Ranks go in order of this key; ties go in the order of dealing.
  std::array<int, 3> key;
  int host;
  int seat;
};

/// `position` is the host's among the program's, `nth` the seat's in its object.
std::array<int, 3> ranking_key(By by, int position, int object, int nth) {
  switch (by) {
    case By::fill:
      return {position, object, nth};
    case By::object:
      return {position, nth, object};
    case By::node:
    case By::span:
      return {nth, position, object};
    default:
      return {position, nth, 0};
  }
}

/// `next_seat` says where each host's seats for this program start, and is moved past them.
std::vector<Candidate> ranked_by_policy(const Job& job, int app, std::vector<int>& next_seat) {
  std::vector<Candidate> candidates;
  candidates.reserve(job.placement.app_sizes[app]);
  std::vector<int> in_object;
  int position = 0;
  for (const Share share : job.request.apps[app].shares) {
    const std::vector<Seat>& seats = job.seats[share.host];
    in_object.clear();
    for (int& seat = next_seat[share.host]; seat < std::ssize(seats) && seats[seat].app == app; ++seat) {
      const int object = seats[seat].object;
      if (object >= std::ssize(in_object)) in_object.resize(object + 1);
      candidates.push_back({ranking_key(job.rules.rank_by, position, object, in_object[object]++), share.host, seat});
    }
    ++position;
  }
  std::ranges::stable_sort(candidates, {}, &Candidate::key);
  return candidates;
}

}  // namespace

void number_ranks(Job& job) {
  Placement& placement = job.placement;
  const auto add = [&](int host, int index) {
    const Seat& seat = job.seats[host][index];
    placement.ranks.push_back({seat.app, host, placement.use[host].ranks++, seat.binding, seat.device});
  };
  std::vector<int> next_seat(job.seats.size());
  for (int app = 0; app < std::ssize(job.request.apps); ++app) {
    if (job.sequences.empty()) {
      for (const Candidate& candidate : ranked_by_policy(job, app, next_seat)) add(candidate.host, candidate.seat);
    } else {
      for (const int host : job.sequences[app]) add(host, next_seat[host]++);
    }
  }
}

}  // namespace halyard::rmaps
