#pragma once

// Which algorithm serves a call: the one that the communicator's hints force, or a parameter, or a rule; else the
// built-in choice.

#include "mpi/coll/tuned/built_in.h"

namespace halyard {
class Modex;
}

namespace halyard::mpi::coll::tuned {

/// A bit for each collective that anything may steer, so that the others never look further.
inline constinit std::uint32_t steered_collectives = 0;

/// What the user asks for in this call. Algorithm 0 if nothing, or if what was asked for cannot serve.
Method steer(Call call, Comm& comm);

inline void record_algorithm(Collective collective, int algorithm) {
  latest_algorithms[static_cast<std::size_t>(collective)] = algorithm;
}

/// The choice for one call of the application's.
class Choice {
 public:
  [[gnu::always_inline]] Choice(const Call& call, Comm& comm) : call_(call), comm_(comm) {
    record_algorithm(call.collective, 0);
    if ((steered_collectives >> static_cast<int>(call.collective) & 1) != 0) [[unlikely]]
      asked_ = steer(call, comm);
  }

  /// Whether the user has chosen. If not, a faster way than the catalogue's may serve the call, in place of `take`.
  bool is_steered() const { return asked_.algorithm != 0; }

  /// The algorithm to run, which goes on record as used.
  [[gnu::always_inline]] Method take() const {
    const Method method = is_steered() ? asked_ : built_in(call_, comm_);
    record_algorithm(call_.collective, method.algorithm);
    return method;
  }

 private:
  Call call_;
  const Comm& comm_;
  Method asked_;
};

/// Reads the rules file, and from now on follows the parameters. It comes before the modex's exchange.
void start(Modex& modex);

/// Applies the keys `coll_tuned_<name>_algorithm` of `given`, and notes them in `hints`. Throws on a bad value.
void take_hints(const Info& given, Comm& comm, Info& hints);

}  // namespace halyard::mpi::coll::tuned
