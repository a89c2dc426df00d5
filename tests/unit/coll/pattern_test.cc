// The messages of every algorithm, recorded rank by rank in one process.

#include <gtest/gtest.h>

#include <bitset>
#include <deque>
#include <map>
#include <numeric>

#include "mpi/api/env.h"
#include "mpi/coll/tuned/algorithms.h"
#include "mpi/coll/tuned/built_in.h"
#include "tests/mpi/coll/patterns.h"
#include "tests/unit/coll/recorder.h"

namespace halyard::mpi::coll::tuned {
namespace {

using Step = Recorder::Step;
using Steps = std::vector<Step>;
constexpr int most_ranks = 70;

class Singleton : public testing::Environment {
  void SetUp() override { init(nullptr, nullptr); }
  void TearDown() override { finalize(); }
};

const testing::Environment* const singleton = testing::AddGlobalTestEnvironment(new Singleton);

Comm& world() { return resolve<Comm>(MPI_COMM_WORLD, "comm"); }
Datatype& word() { return resolve<Datatype>(MPI_UINT32_T, "type"); }

void run_algorithm(Recorder& recorder, const Team& team, Collective collective, const Method& method, int root) {
  static std::uint32_t memory[2][most_ranks * test::Pattern::words];
  const Data input{memory[0], test::Pattern::words, &word()};
  const Data output{memory[1], test::Pattern::words, &word()};
  const Blocks blocks = Blocks::regular(output);
  const Operands operands{Reduction(resolve<Op>(MPI_SUM, "op"), word()), input, output.address};
  const Shares shares{operands.reduction, slice(input, 0, input.count * team.size()), output, nullptr};
  const Fan fan{root, team.rank() == root ? std::optional(blocks) : std::nullopt, input};
  switch (collective) {
    case Collective::allgather:
      return allgather(recorder, team, input, blocks, method);
    case Collective::allgatherv:
      return allgatherv(recorder, team, input, blocks, method);
    case Collective::allreduce:
      return allreduce(recorder, team, operands, method);
    case Collective::barrier:
      return barrier(recorder, team, method);
    case Collective::bcast:
      return bcast(recorder, team, input, root, method);
    case Collective::exscan:
      return exscan(recorder, team, operands, method);
    case Collective::gather:
      return gather(recorder, team, fan, method);
    case Collective::reduce:
      return reduce(recorder, team, operands, root, method);
    case Collective::reduce_scatter:
      return reduce_scatter(recorder, team, shares, method);
    case Collective::reduce_scatter_block:
      return reduce_scatter_block(recorder, team, shares, method);
    case Collective::scan:
      return scan(recorder, team, operands, method);
    case Collective::scatter:
      return scatter(recorder, team, fan, method);
    default:
      return alltoall(recorder, team, {Blocks::regular(input), blocks, false}, method);
  }
}

std::vector<Steps> record(Collective collective, const Method& method, int ranks, int root) {
  std::vector<int> members(ranks);
  std::iota(members.begin(), members.end(), 0);
  std::vector<Steps> steps;
  for (const int rank : members) {
    Recorder recorder;
    run_algorithm(recorder, Team(world(), members, rank, 0), collective, method, root);
    recorder.wait();
    steps.push_back(std::move(recorder.steps));
  }
  return steps;
}

std::string sends_in(const Steps& steps) {
  std::string sends;
  bool has_waited = false;
  for (const Step& step : steps) {
    has_waited |= step.kind == Step::wait;
    if (step.kind != Step::send) continue;
    if (std::exchange(has_waited, false) && !sends.empty()) sends += '.';
    sends += std::to_string(step.partner);
  }
  return sends;
}

/// Plays the ranks' steps on a network that buffers nothing.
class Playback {
 public:
  explicit Playback(std::vector<Steps> steps) : steps_(std::move(steps)), ranks_(steps_.size()) {
    for (std::size_t rank = 0; rank < ranks_.size(); ++rank) ranks_[rank].heard_of.set(rank);
    for (bool moved = true; std::exchange(moved, false);) {
      for (int rank = 0; rank < std::ssize(ranks_); ++rank) {
        while (advance(rank)) moved = true;
      }
    }
  }

  bool has_finished(int rank) const { return ranks_[rank].next == steps_[rank].size(); }
  bool has_heard_of_all(int rank) const { return ranks_[rank].heard_of.count() == ranks_.size(); }

 private:
  using Ranks = std::bitset<most_ranks>;
  struct Rank {
    std::size_t next = 0;
    int unmatched = 0;
    int started[2] = {};  ///< Sends and receives, since the last wait.
    Ranks heard_of;
    Ranks arriving;
  };
  struct Link {
    std::deque<std::pair<Count, Ranks>> sends;
    std::deque<Count> receives;
  };

  bool advance(int rank) {
    if (has_finished(rank)) return false;
    Rank& it = ranks_[rank];
    const Step& step = steps_[rank][it.next];
    if (step.kind != Step::wait) {
      start(rank, step);
    } else if (it.unmatched == 0) {
      it.started[Step::send] = it.started[Step::receive] = 0;
      it.heard_of |= it.arriving;
    } else {
      return false;
    }
    ++it.next;
    return true;
  }

  void start(int rank, const Step& step) {
    EXPECT_LE(++ranks_[rank].started[step.kind], max_transfers);
    EXPECT_NE(step.partner, rank);
    ++ranks_[rank].unmatched;
    const auto [from, to] = step.kind == Step::send ? std::pair(rank, step.partner) : std::pair(step.partner, rank);
    Link& link = links_[{from, to}];
    step.kind == Step::send ? link.sends.push_back({step.bytes, ranks_[rank].heard_of})
                            : link.receives.push_back(step.bytes);
    if (link.sends.empty() || link.receives.empty()) return;
    EXPECT_EQ(link.sends.front().first, link.receives.front());
    ranks_[to].arriving |= link.sends.front().second;
    link.sends.pop_front();
    link.receives.pop_front();
    --ranks_[from].unmatched;
    --ranks_[to].unmatched;
  }

  std::vector<Steps> steps_;
  std::vector<Rank> ranks_;
  std::map<std::pair<int, int>, Link> links_;
};

void check_playback(const CollectiveEntry& collective, const Algorithm& algorithm, int ranks) {
  SCOPED_TRACE(testing::Message() << collective.name << " " << algorithm.name << " on " << ranks);
  const Method method{algorithm.number, ranks % 5 * ranks % 41, algorithm.takes.segment ? ranks % 3 * 7 : 0, ranks % 4};
  const std::vector<Steps> steps = record(collective.id, method, ranks, ranks / 3);
  const Playback playback(steps);
  const bool joins_all = collective.name.starts_with("all") || collective.id == Collective::barrier;
  for (int rank = 0; rank < ranks; ++rank) {
    ASSERT_TRUE(playback.has_finished(rank));
    ASSERT_TRUE(!joins_all || playback.has_heard_of_all(rank));
    for (const Step& step : steps[rank])
      ASSERT_TRUE(step.bytes == 0 || step.type == &word() || algorithm.needs == Needs::like_hosts);
  }
}

TEST(Algorithms, HaveTheirNumbersNamesAndPatterns) {
  auto pattern = test::patterns.begin();
  for (const CollectiveEntry& collective : collectives()) {
    for (const Algorithm& algorithm : collective.algorithms) {
      ASSERT_NE(pattern, test::patterns.end());
      const test::Pattern& it = *pattern++;
      SCOPED_TRACE(it.collective + " " + it.name);
      ASSERT_EQ(collective.name, it.collective);
      ASSERT_EQ(collective.number_of(it.name), it.number);
      const Method method{algorithm.number, it.settings.fanout, it.settings.segment, it.settings.requests};
      std::vector<std::string> sends;
      for (const Steps& steps : record(collective.id, method, static_cast<int>(it.by_rank().size()), it.root))
        sends.push_back(sends_in(steps));
      EXPECT_EQ(sends, it.by_rank());
    }
  }
  EXPECT_EQ(pattern, test::patterns.end());
}

TEST(Algorithms, FinishWithoutBufferingAndKeepTheirDatatypes) {
  for (const CollectiveEntry& collective : collectives()) {
    for (const Algorithm& algorithm : collective.algorithms) {
      for (int ranks = 1; ranks <= most_ranks; ranks += ranks < 20 ? 1 : ranks < 35 ? 3 : 7) {
        if (meets(algorithm.needs, {collective.id, ranks}, world())) check_playback(collective, algorithm, ranks);
      }
    }
  }
}

TEST(Algorithms, ThatAreBuiltInCanServeTheirCalls) {
  for (const Row& row : built_in_rows) {
    const Algorithm* algorithm = entry_of(row.collective).find(row.method.algorithm);
    ASSERT_NE(algorithm, nullptr);
    EXPECT_TRUE(algorithm->needs == Needs::nothing || algorithm->needs == row.from.with) << algorithm->name;
  }
  for (const CollectiveEntry& collective : collectives())
    EXPECT_EQ(built_in({collective.id, 1, 0, false, true}, world()).algorithm != 0, !collective.algorithms.empty());
}

}  // namespace
}  // namespace halyard::mpi::coll::tuned
