#include "launcher/job/referee.h"

#include <array>
#include <csignal>

#include "launcher/signals.h"
#include "runtime/error.h"
#include "runtime/modex/support.h"
#include "runtime/words.h"

namespace halyard::launcher {
namespace {

using namespace std::chrono_literals;

/// Programs often print a usage message on rank 0 and then fail on every rank.
constexpr auto settle_time = 25ms;
/// After MPI_Finalize the others are normally on their way out, with results still to write.
constexpr auto settle_time_after_finalize = 500ms;

/// "0-3, 8"
std::string describe_ranks(const std::vector<std::size_t>& ranks) {
  std::string text;
  for (std::size_t first = 0, last = 0; first < ranks.size(); first = ++last) {
    while (last + 1 < ranks.size() && ranks[last + 1] == ranks[last] + 1) ++last;
    text += format("{}{}", first > 0 ? ", " : "", ranks[first]);
    if (last > first) text += format("-{}", ranks[last]);
  }
  return text;
}

}  // namespace

Referee::Referee(std::vector<std::string> host_names, const std::vector<int>& hosts, bool patient)
    : host_names_(std::move(host_names)), patient_(patient) {
  ranks_.reserve(hosts.size());
  for (const int host : hosts) ranks_.push_back({.host = host});
}

Referee Referee::of(const std::vector<Share>& shares, bool patient) {
  std::vector<std::string> names;
  std::vector<int> hosts;
  for (const Share& share : shares) {
    for (const LocalRank& each : share.ranks) {
      if (each.rank >= std::ssize(hosts)) hosts.resize(each.rank + 1);
      hosts[each.rank] = static_cast<int>(names.size());
    }
    names.push_back(share.host_name);
  }
  return {std::move(names), hosts, patient};
}

void Referee::check_rank(int rank) const {
  if (rank < 0 || rank >= std::ssize(ranks_)) throw Error("a daemon speaks of rank {}, which the job lacks", rank);
}

std::optional<Failure> Referee::judge(const RankStarted& event) {
  ranks_[event.rank].process_id = event.process_id;
  return std::nullopt;
}

std::optional<Failure> Referee::judge(const RankConnected& event) {
  Rank& rank = ranks_[event.rank];
  rank.stage = Stage::in_mpi;
  if (++rank.connections > ranks_[most_connected_].connections) most_connected_ = event.rank;
  return check_for_absentee();
}

std::optional<Failure> Referee::judge(const RankFinalized& event) {
  ranks_[event.rank].stage = Stage::finalized;
  return std::nullopt;
}

std::optional<Failure> Referee::judge(const RankAborted& event) const {
  const int status = abort_status(event.code);
  std::string text = format("{} aborted the job with status {}", name(event.rank), status);
  if (!event.message.empty()) text += "\n  " + event.message;
  return Failure{status, text, settle_time};
}

std::optional<Failure> Referee::judge(const RankExited& event) {
  const auto [rank, exit] = event;
  const Stage stage = std::exchange(ranks_[rank].stage, Stage::exited);
  if (exit.by_signal) {
    const char* hint = exit.code == SIGKILL ? "\n  the kernel sends that signal when memory runs out" : "";
    return Failure{128 + exit.code, format("{} was killed by {}{}", name(rank), describe_signal(exit.code), hint)};
  }
  if (exit.code != 0) {
    Failure failure{exit.code, format("{} exited with status {}", name(rank), exit.code),
                    stage == Stage::finalized ? settle_time_after_finalize : settle_time};
    if (!patient_ || stage == Stage::in_mpi) return failure;
    if (!deferred_) deferred_ = std::move(failure);
  }
  if (stage == Stage::in_mpi) {
    return Failure{1, format("{} exited without calling MPI_Finalize", name(rank)), settle_time};
  }
  if (!least_connected_ || ranks_[rank].connections < ranks_[*least_connected_].connections) least_connected_ = rank;
  return check_for_absentee();
}

std::string Referee::describe_stages() const {
  constexpr std::array descriptions{"running, before MPI_Init", "running, between MPI_Init and MPI_Finalize",
                                    "running, after MPI_Finalize", "exited"};
  std::array<std::vector<std::size_t>, descriptions.size()> groups;
  for (std::size_t rank = 0; rank < ranks_.size(); ++rank) {
    groups.at(static_cast<std::size_t>(ranks_[rank].stage)).push_back(rank);
  }
  std::string text;
  for (std::size_t stage = 0; stage < groups.size(); ++stage) {
    const std::vector<std::size_t>& ranks = groups[stage];
    if (ranks.empty()) continue;
    text += format("\n  rank{} {}: {}", ranks.size() > 1 ? "s" : "", describe_ranks(ranks), descriptions[stage]);
  }
  return text;
}

std::string Referee::name(int rank) const {
  return format("rank {} on {} (pid {})", rank, host_of(rank), process_of(rank));
}

std::optional<Failure> Referee::check_for_absentee() const {
  if (!least_connected_) return std::nullopt;
  const int programs = ranks_[*least_connected_].connections;
  if (programs >= ranks_[most_connected_].connections) return std::nullopt;
  const std::string after = programs > 0 ? format("after {}, ", plural(programs, "MPI program")) : "";
  return Failure{1, format("{} exited {}without calling MPI_Init{}, in which rank {} waits for it",
                           name(*least_connected_), after, programs > 0 ? " again" : "", most_connected_)};
}

}  // namespace halyard::launcher
