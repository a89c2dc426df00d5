#pragma once

// The calls that are timed: on MPI_COMM_WORLD, with blocks of doubles, summed where the collective reduces.

#include "launcher/tune/options.h"
#include "mpi/coll/tuned/rules.h"

namespace halyard::tune {

/// Some calls of a collective that one rule would decide.
struct Trial {
  tuned::Collective collective;
  tuned::Interval bytes;  ///< The rule's.
  /// Doubles in a block. There are several where rules cannot tell sizes apart.
  std::vector<int> counts;
};

/// Small messages first, as the last trials are the ones that time may run out for.
std::vector<Trial> plan_trials(const Options& options, int ranks);

/// The buffers and arguments of one call.
class Call {
 public:
  Call(tuned::Collective collective, int count, int ranks);

  /// The root moves on each time, or else it could run far ahead of the others.
  void make();

 private:
  tuned::Collective collective_;
  int count_;
  int root_ = 0;
  std::vector<int> counts_;
  std::vector<int> displacements_;
  std::vector<double> sent_;
  std::vector<double> received_;
};

}  // namespace halyard::tune
