#pragma once

#include "mpi/api/types.h"
#include "transport/layout/buffer.h"

namespace halyard::mpi {

class Datatype : public Object {
 public:
  bool is_committed() const;
  Count size() const;
  Count lower_bound() const;
  Count extent() const;
  Count true_lower_bound() const;
  Count true_extent() const;
  /// `count` elements at `address`. It stays valid while this datatype lives.
  layout::Buffer buffer(const void* address, Count count) const;
};

/// Makes the predefined datatypes, once.
void start_datatypes();

}  // namespace halyard::mpi
