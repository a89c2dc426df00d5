#pragma once

#include <string>
#include <string_view>

#include "launcher/mpirun/invocation.h"
#include "rmaps/placement.h"

// What mpirun prints before any rank starts.
namespace halyard::launcher {

/// Writes to stdout, or throws.
void print(std::string_view text);
void warn(std::string_view problem);

void display(const Displays& displays, const rmaps::Placement& placement);
/// Tells a user at a terminal if this host's ranks outnumber its CPUs.
void advise_on_crowding(int ranks);
/// --report-pid
void report_process_id(const std::string& destination);

}  // namespace halyard::launcher
