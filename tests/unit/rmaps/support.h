#pragma once

#include <string>

#include "rmaps/placement.h"
#include "tests/unit/param/support.h"

namespace halyard::rmaps {

/// From hwloc's description, such as "package:2 core:4 pu:1".
Topology synthetic(const std::string& description);

/// Every host has the topology.
Placement place_on(const Topology& topology, const Options& options);

/// Each rank as HOST:PUS, as in "a:0-1 a:2,6 b:-".
std::string sketch(const Placement& placement);

/// One program of `count` ranks on `hosts`.
std::vector<AppOptions> on(const std::string& hosts, const std::string& count = "");

}  // namespace halyard::rmaps
