#pragma once

#include <array>
#include <cstdint>
#include <optional>

namespace halyard::mpi::coll::tuned {

/// How a communicator's ranks lie on hosts. A single rank lies both ways.
struct Spread {
  bool single_node = false;
  bool one_per_node = false;
};

/// What the choice of algorithms keeps in each communicator.
struct CommTuning {
  /// The algorithms that its hints force, by the id of the collective.
  std::array<std::uint8_t, 16> forced{};
  /// Worked out when a rule first asks.
  std::optional<Spread> spread;
};

}  // namespace halyard::mpi::coll::tuned
