#pragma once

// Shared memory on which the ranks of one host run collectives directly: all that mpi/ sees of it.

#include "transport/btl/sm/area_pool.h"
#include "transport/pml/pml.h"

namespace halyard::pml {

using SharedArea = btl::sm::Area;

/// Null if this process is alone on its host, or the user has excluded `sm`.
inline btl::sm::AreaPool* shared_areas() { return btl::sm::AreaPool::current; }

/// Makes progress until the area's operation that failed last is worth trying again.
[[gnu::noinline]] inline void wait(SharedArea& area) {
  area.watch(nullptr);
  const std::unique_ptr<SharedArea, decltype([](SharedArea* watched) { watched->unwatch(); })> watching(&area);
  wait_until([&] { return area.is_ready(); });
}

}  // namespace halyard::pml
