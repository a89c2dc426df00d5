#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "runtime/modex/modex.h"
#include "transport/btl/btl.h"

namespace halyard::btl {

struct Component {
  std::string_view name;
  const LimitParams& limits;
  /// Puts its endpoint data into the modex. Null if the job has no use for this transport.
  std::unique_ptr<Btl> (*open)(Modex& modex);
};

/// Those that the `btl` parameter allows, best first.
std::vector<Component> selected_components();

/// Why no transport leads to `peer`, and what to try.
[[noreturn]] void throw_unreachable(PeerId self, PeerId peer);

}  // namespace halyard::btl
