#pragma once

#include "mpi/api/types.h"

namespace halyard::mpi {

class Op : public Object {
 public:
  bool is_commutative() const;
};

/// An operation bound to a datatype, both of which it keeps alive.
class Reduction {
 public:
  /// Throws MPI_ERR_OP if the operation is not defined on the datatype.
  Reduction(Op& op, Datatype& type);

  bool is_commutative() const;
  /// inout[i] = in[i] op inout[i], for `count` elements laid out as the datatype says.
  void apply(const void* in, void* inout, Count count) const;
  /// out[i] = left[i] op right[i]. `out` may be `right`, and otherwise overlaps neither.
  void combine(const void* left, const void* right, void* out, Count count) const;
};

/// Makes the predefined operations, once.
void start_operations();

}  // namespace halyard::mpi
