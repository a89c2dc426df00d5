#include "mpi/comm/census.h"

#include "mpi/coll/run.h"
#include "mpi/coll/within.h"

namespace halyard::mpi {
namespace {

constexpr Count ints_per_answer = sizeof(Answer) / sizeof(int);

/// Typed, so that hosts of different byte orders understand each other.
Data ints(void* address, Count count) { return {address, count, &resolve<Datatype>(MPI_INT, "MPI_INT")}; }
Data ints(std::vector<int>& values) { return ints(values.data(), std::ssize(values)); }

template <class Executor>
void collect(Executor& executor, const coll::Team& team, Answer& mine, Census& census) {
  const auto collect_from = [&](const coll::Team& group, std::vector<Answer>& answers) {
    answers.resize(group.size());
    const Data own = ints(&mine, ints_per_answer);
    const auto blocks = coll::Blocks::regular(ints(answers.data(), ints_per_answer));
    group.is_remote() ? coll::allgather_between(executor, group, own, blocks)
                      : coll::allgather_within(executor, group, own, blocks);
  };
  collect_from(team.is_remote() ? team.local() : team, census.local);
  if (team.is_remote()) collect_from(team, census.remote);
}

}  // namespace

Census take_census(const coll::Team& team, Answer mine) {
  Census census;
  coll::run_blocking(team.comm(), [&](auto& executor) { collect(executor, team, mine, census); });
  return census;
}

MPI_Request start_census(Comm& comm, Answer mine, std::function<void(const Census&)> then) {
  const auto state = std::make_shared<std::pair<Answer, Census>>(mine, Census{});
  auto schedule = std::make_unique<coll::Schedule>(comm, Form::nonblocking);
  collect(*schedule, coll::Team(comm, Form::nonblocking), state->first, state->second);
  schedule->wait();
  schedule->call([state, then = std::move(then)] { then(state->second); });
  return coll::Schedule::launch(std::move(schedule));
}

std::vector<int> swap_through_leaders(Comm& local_comm, int leader, const coll::Team* link, std::vector<int> ours) {
  const auto swap = [&](const Data& sent, const Data& received) {
    if (link != nullptr) {
      coll::run_blocking(link->comm(),
                         [&](auto& executor) { executor.exchange((*link)[0], sent, (*link)[0], received); });
    }
    const coll::Team group(local_comm, Form::blocking);
    coll::run_blocking(local_comm, [&](auto& executor) { coll::bcast_within(executor, group, received, leader); });
  };
  int our_size = static_cast<int>(ours.size());
  int their_size = 0;
  swap(ints(&our_size, 1), ints(&their_size, 1));
  std::vector<int> theirs(their_size);
  swap(ints(ours), ints(theirs));
  return theirs;
}

}  // namespace halyard::mpi
