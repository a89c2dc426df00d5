#pragma once

#include <optional>

#include "mpi/api/handles.h"
#include "mpi/topo/neighbourhood.h"

namespace halyard::mpi {

/// The shape that a communicator's ranks are arranged in. It never changes, so duplicates share it.
class Topology : public Object {
 public:
  /// What MPI_Topo_test reports.
  virtual int kind() const = 0;

  /// This process's neighbours in `comm`'s topology. Throws if there is none, or collectives cannot run on it.
  static const Neighbourhood& neighbourhood(const Comm& comm);

 private:
  virtual Adjacency adjacency(const Comm& comm) const = 0;

  std::optional<Neighbourhood> neighbourhood_;  ///< Made on first use.
};

/// Throws unless `comm` has a topology of that kind, which `adjective` describes and the function `maker` makes.
const Topology& required_topology(const Comm& comm, int kind, const char* adjective, const char* maker);

/// As MPI_Comm_split, but the result has this topology. Ranks keep their order, which the standard allows whatever the
/// application passes as `reorder`.
Ref<Comm> split_into(Topology& topology, Comm& parent, int color);

/// Throws unless each of `ranks`, the argument called `name`, is less than `size` and not negative.
void check_ranks(std::span<const int> ranks, int size, const char* name);

/// Fills an output array that has room for so many values with as many as fit.
void copy_first(std::span<const int> values, int* output, int room, const char* name);

}  // namespace halyard::mpi
