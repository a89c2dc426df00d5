#pragma once

// Shared memory on which the ranks of one host run collectives directly: all that mpi/ sees of it.

#include "runtime/wait/patience.h"
#include "transport/btl/sm/area_pool.h"
#include "transport/pml/pml.h"

namespace halyard::pml {

using SharedArea = btl::sm::Area;

/// Null if this process is alone on its host, or the user has excluded `sm`.
inline btl::sm::AreaPool* shared_areas() { return btl::sm::AreaPool::current; }

/// One round of it, which neither waits nor yields.
void make_progress();

/// Where ranks post to each other, the reply is mostly under way, and a full wait would take longer to notice it.
inline bool spin_for_reply(const SharedArea& area) {
  constexpr int most_spins = 24;
  if (!area.awaits_reply() || Patience::yields_at_once()) return false;
  for (int spins = 0; spins < most_spins; ++spins) {
    relax_cpu();
    if (area.is_ready()) return true;
  }
  return false;
}

/// Makes progress until the area's operation that failed last is worth trying again.
[[gnu::noinline]] inline void wait(SharedArea& area) {
  area.watch(nullptr);
  const std::unique_ptr<SharedArea, decltype([](SharedArea* watched) { watched->unwatch(); })> watching(&area);
  wait_until([&] { return area.is_ready(); });
}

}  // namespace halyard::pml
