#pragma once

#include "mpi/api/handles.h"

namespace halyard::mpi {

/// The shape that a communicator's ranks are arranged in. It never changes, so duplicates share it.
class Topology : public Object {
 public:
  /// What MPI_Topo_test reports.
  virtual int kind() const = 0;
};

}  // namespace halyard::mpi
