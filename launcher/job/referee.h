#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "launcher/host/events.h"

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
  /// The host of each rank, as an index into `host_names`.
  Referee(std::vector<std::string> host_names, const std::vector<int>& hosts);

  void started(int rank, int process_id);
  std::optional<Failure> connected(int rank);
  void finalized(int rank);
  Failure aborted(int rank, int code, const std::string& message) const;
  std::optional<Failure> exited(int rank, Exit exit);

  const std::string& host_of(int rank) const { return host_names_[ranks_[rank].host]; }
  int process_of(int rank) const { return ranks_[rank].process_id; }
  /// An indented line for each stage that some rank is at.
  std::string describe_stages() const;

 private:
  enum class Stage { before_init, in_mpi, finalized, exited };
  struct Rank {
    int host = 0;
    int process_id = 0;
    Stage stage = Stage::before_init;
  };

  std::string name(int rank) const;
  std::optional<Failure> check_for_absentee() const;

  std::vector<std::string> host_names_;
  std::vector<Rank> ranks_;
  // A rank may succeed without ever using MPI, as long as no other rank uses it and so waits for all.
  std::optional<int> first_absentee_;
  std::optional<int> first_connected_;
};

}  // namespace halyard::launcher
