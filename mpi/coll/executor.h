#pragma once

// Each algorithm is a function template over an executor, which either acts at once (`Immediate`) or records the steps
// for a request (`Schedule`). So an algorithm never looks at the data, and its course depends on the arguments alone.
//
//   send(to, data), receive(from, data)    start a transfer; at most `max_transfers` of each between waits
//   wait()                                 until all transfers that were started have finished
//   exchange(to, sent, from, received)     a send, a receive and a wait
//   copy(from, to)                         local, and done before the next step
//   combine(reduction, left, right, out)   likewise; see `Reduction::combine`
//   scratch(bytes)                         memory that lasts until the call ends
//
// A call ends with a wait. Messages between two ranks match in the order in which they were started.

#include "mpi/coll/pieces.h"
#include "mpi/coll/scratch.h"
#include "mpi/coll/team.h"
#include "mpi/op/op.h"

namespace halyard::mpi::coll {

/// Enough for the children of any binomial tree.
inline constexpr int max_transfers = 32;

/// How two ranks' arguments were found not to fit.
enum class Disagreement { none, size, nothing_sent, nothing_expected, algorithm };

/// Remembers the first piece of data whose size was not the one expected. The algorithm runs on regardless, as other
/// ranks depend on this one.
class SizeCheck {
 public:
  void note(const pml::Outcome& outcome, std::size_t expected) { note(outcome.source, outcome.offered, expected); }
  /// The numbers are the other rank's and this one's: sizes, or algorithms.
  void note(Disagreement kind, int rank, std::size_t theirs, std::size_t ours) {
    if (has_failed()) return;
    found_ = kind;
    rank_ = rank;
    theirs_ = theirs;
    ours_ = ours;
  }
  /// Copies as much as fits.
  void copy(const layout::Buffer& from, const layout::Buffer& to);

  /// For algorithms that deliver straight into the application's buffers. Programs pass the room that they have as the
  /// receive count there, which other MPIs accept, and the data still lands where it should.
  void allow_short_messages() { allows_short_ = true; }
  void clear() { found_ = Disagreement::none; }

  bool has_failed() const { return found_ != Disagreement::none; }
  /// Whether the job is to end, so that waiting for other ranks, which may have taken another course, has no point.
  bool is_fatal_on(const Comm& comm) const { return has_failed() && has_fatal_errors(comm); }
  void throw_if_failed() const {
    if (has_failed()) [[unlikely]]
      throw_mismatch();
  }

 private:
  static constexpr int this_rank = -1;

  void note(int source, std::size_t offered, std::size_t expected) {
    if (offered == expected) [[likely]]
      return;
    if (!allows_short_ || offered > expected) note(Disagreement::size, source, offered, expected);
  }
  [[gnu::cold]] static bool has_fatal_errors(const Comm& comm);
  [[gnu::cold]] std::string describe() const;
  [[noreturn, gnu::cold]] void throw_mismatch() const;

  bool allows_short_ = false;
  Disagreement found_ = Disagreement::none;
  int rank_ = this_rank;
  std::size_t theirs_ = 0;
  std::size_t ours_ = 0;
};

}  // namespace halyard::mpi::coll
