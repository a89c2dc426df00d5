#pragma once

#include <string>

#include "rmaps/placement.h"

// Placements as text. Each of the four reports is whole lines.
namespace halyard::rmaps {

/// --report-bindings: one line for each rank.
std::string bindings_text(const Placement& placement);

/// --display-map: the rules, then each host with its ranks.
std::string map_text(const Placement& placement);

/// --display-allocation: one line for each host.
std::string allocation_text(const Placement& placement);

/// --display map:json: one object for each rank. It comes in pieces, since for a large job it dwarfs the placement.
void write_map_json(const Placement& placement, FunctionRef<void(const std::string&)> write);

/// The binding to some positions in `Topology::threads`, ascending.
Binding describe_binding(const Topology& topology, const std::vector<int>& threads);

}  // namespace halyard::rmaps
