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
/// --report-pid
void report_process_id(const std::string& destination);

}  // namespace halyard::launcher
