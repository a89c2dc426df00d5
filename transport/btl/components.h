#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "runtime/modex/modex.h"
#include "transport/btl/btl.h"

namespace halyard::btl {

struct Component {
  enum class Reach { self, host, network };

  std::string_view name;
  Reach reach;
  const LimitParams& limits;
  /// Puts its endpoint data into the modex. Null if the job has no use for this transport, or the host no device.
  std::unique_ptr<Btl> (*open)(Modex& modex);
};

/// Those that are linked in, best first.
std::vector<Component> all_components();

/// Those that the `btl` parameter allows, best first. Networks are left out if the others reach the whole job.
std::vector<Component> selected_components(const JobInfo& job);

/// Why no transport leads to `peer`, and what to try.
[[noreturn]] void throw_unreachable(PeerId self, PeerId peer);

}  // namespace halyard::btl
