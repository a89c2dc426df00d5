#pragma once

#include <string>

#include "rmaps/options.h"
#include "rmaps/request.h"

namespace halyard::rmaps {

/// Fills the request's hosts, each program's share of them, and a rankfile's pins. Its policies and programs' counts
/// must be there already.
void allocate(Request& request, const Options& options, const std::string& default_hostfile);

}  // namespace halyard::rmaps
