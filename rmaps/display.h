#pragma once

#include <string>

#include "rmaps/placement.h"

// Each function returns whole lines.
namespace halyard::rmaps {

/// --report-bindings: one line for each rank.
std::string bindings_text(const Placement& placement);

/// --display-map: the rules, then each host with its ranks.
std::string map_text(const Placement& placement);

/// --display-allocation: one line for each host.
std::string allocation_text(const Placement& placement);

/// --display map:json: one object for each rank.
std::string map_json(const Placement& placement);

}  // namespace halyard::rmaps
