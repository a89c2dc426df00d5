#pragma once

#include <vector>

#include "mpi/api/handles.h"
#include "runtime/intrusive_list.h"

namespace halyard::mpi {

/// While one lives, so does every datatype that the application frees. It is for a blocking call that may use any
/// number of datatypes, any of which another thread may free during a wait.
class Reprieve : Pinned, public Link<Reprieve> {
 public:
  Reprieve() { all_.push_back(*this); }
  ~Reprieve() { all_.remove(*this); }

  static void grant(const Ref<Datatype>& freed) {
    for (Reprieve* each = all_.front(); each != nullptr; each = all_.after(*each)) each->kept_.push_back(freed);
  }

 private:
  static inline constinit IntrusiveList<Reprieve> all_;
  std::vector<Ref<Datatype>> kept_;
};

}  // namespace halyard::mpi
