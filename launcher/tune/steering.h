#pragma once

// Chooses algorithms as any tool may: through MPI_T, which has to be initialised.

#include "launcher/tune/options.h"
#include "runtime/owned.h"

namespace halyard::tune {

/// Sets the user's own rules and forced algorithms aside. It has to come before MPI_Init.
void clear_steering();

/// While it lives, the collective uses this method wherever that can serve. All ranks have to make one alike.
class Forced : Pinned {
 public:
  Forced(tuned::Collective collective, const tuned::Method& method);
  ~Forced();

  /// False if the algorithm gave way to another in the latest call.
  bool has_served() const;

 private:
  std::string variable_;
  int algorithm_;
};

}  // namespace halyard::tune
