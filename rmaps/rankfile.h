#pragma once

#include "rmaps/host_list.h"
#include "rmaps/request.h"

namespace halyard::rmaps {

/// Fills `pins` and `cpu_choices` from the lines of `rank N=HOST slot=CPUS` in `request.map.file`. If `hosts` is empty
/// it gains the file's hosts, with a slot for each rank.
void read_rankfile(Request& request, HostList& hosts);

}  // namespace halyard::rmaps
