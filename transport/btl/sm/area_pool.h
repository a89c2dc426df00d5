#pragma once

#include <map>
#include <memory>

#include "transport/btl/sm/area.h"

namespace halyard::btl::sm {

/// Makes and maps this process's areas. One that its group has left is given to the next of the same size, so that
/// short-lived communicators cost neither system calls nor page faults.
class AreaPool : Pinned {
 public:
  AreaPool(Segment& segment, int local_rank);
  ~AreaPool() { current = nullptr; }

  /// For one member to call, which tells the others the result and then joins too. 0 if there is no memory.
  Offset make(int members);
  /// Null if this process has as many areas as it may, or cannot map another.
  std::unique_ptr<Area> join(Offset offset, int members, int rank, int remark);

  /// Null unless the BTL is open.
  static inline constinit AreaPool* current = nullptr;

 private:
  struct Place {
    std::shared_ptr<Mapping> memory;
    int members;
    bool is_own;

    AreaHead& head() const { return *reinterpret_cast<AreaHead*>(memory->get()); }
    bool is_joined() const { return memory.use_count() > 1; }
  };

  bool is_full() const;
  Place* map(Offset offset, int members, bool is_own);

  Segment& segment_;
  int local_rank_;
  std::map<Offset, Place> places_;
};

}  // namespace halyard::btl::sm
