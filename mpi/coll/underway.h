#pragma once

// Ranks that disagree about sizes may choose different algorithms, or differ on whether a block is empty, and would
// then wait for ever. So a rank that has slept for seconds in one call asks the rank that it waits for. That one
// answers only if it is certain that the wait cannot end, and the call then fails. Calls that move on pay nothing.

#include "mpi/coll/executor.h"
#include "runtime/intrusive_list.h"

namespace halyard::mpi::coll {

/// An executor, as such inquiries see it.
class Underway : Pinned, public Link<Underway> {
 public:
  /// The transfer that holds the call up; at most one of the two.
  struct Awaited {
    pml::Receive* receive = nullptr;
    pml::Send* send = nullptr;
  };

  /// Takes part in inquiries. Only for a call in which each rank does all its transfers under the team's tag with one
  /// executor, made along with the team: a rank that has drawn the tag and has no such executor counts as finished.
  void enlist(const Team& team, int algorithm) {
    enlisted_ = &team.comm();
    tag_ = team.tag();
    algorithm_ = algorithm;
    all_.push_back(*this);
  }

 protected:
  Underway() = default;
  ~Underway() {
    if (enlisted_ != nullptr) all_.remove(*this);
  }

  static bool is_unmatched(const pml::Receive& receive) { return !receive.done && receive.posted_in != nullptr; }

  SizeCheck sizes_;

 private:
  friend class Inquirer;

  virtual Awaited awaited() = 0;
  /// Whether no transfer is yet to be started.
  virtual bool has_started_all() const = 0;
  virtual void cancel_transfers() = 0;

  static inline constinit IntrusiveList<Underway> all_;

  Comm* enlisted_ = nullptr;
  int tag_ = 0;
  int algorithm_ = 0;
  unsigned seconds_asleep_ = 0;
};

/// Between these two this rank answers inquiries. They need MPI_COMM_SELF and the transports.
void start_inquiries();
void stop_inquiries();
/// For when other ranks may be about to leave.
void stop_asking();

}  // namespace halyard::mpi::coll
