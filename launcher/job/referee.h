#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "launcher/host/events.h"
#include "launcher/host/plan.h"

namespace halyard::launcher {

/// Why a job ends badly.
struct Failure {
  int status = 1;  ///< Never 0.
  std::string message;
  /// How long the other ranks are left alone, so that those about to say the same, or why, can do so.
  std::chrono::milliseconds settle{0};
};

/// Follows each rank's progress, and says which events fail the job. It does no I/O.
class Referee {
 public:
  /// The host of each rank, as an index into `host_names`. A patient referee lets the job run on when a rank exits
  /// with a status but leaves no other waiting for it.
  Referee(std::vector<std::string> host_names, const std::vector<int>& hosts, bool patient = false);

  /// `shares` has each host's ranks.
  static Referee of(const std::vector<Share>& shares, bool patient);

  /// Throws unless the job has such a rank. All else takes that for granted.
  void check_rank(int rank) const;
  std::optional<Failure> judge(const RankStarted& event);
  std::optional<Failure> judge(const RankConnected& event);
  std::optional<Failure> judge(const RankFinalized& event);
  std::optional<Failure> judge(const RankAborted& event) const;
  std::optional<Failure> judge(const RankExited& event);
  /// The first failure that the job was allowed to outlast.
  const std::optional<Failure>& deferred_failure() const { return deferred_; }

  int host_number(int rank) const { return ranks_[rank].host; }
  const std::string& host_of(int rank) const { return host_names_[ranks_[rank].host]; }
  int process_of(int rank) const { return ranks_[rank].process_id; }
  /// An indented line for each stage that some rank is at.
  std::string describe_stages() const;

 private:
  enum class Stage { before_init, in_mpi, finalized, exited };
  struct Rank {
    int host = 0;
    int process_id = 0;
    int connections = 0;  ///< A script may run several MPI programs in turn.
    Stage stage = Stage::before_init;
  };

  std::string name(int rank) const;
  std::optional<Failure> check_for_absentee() const;

  std::vector<std::string> host_names_;
  std::vector<Rank> ranks_;
  bool patient_;
  std::optional<Failure> deferred_;
  // A rank may succeed after any number of MPI programs, as long as no other starts one more and so waits for all.
  std::optional<int> least_connected_;  ///< Of those that have exited.
  int most_connected_ = 0;
};

}  // namespace halyard::launcher
