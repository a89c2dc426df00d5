#pragma once

#include <chrono>
#include <string>
#include <string_view>
#include <vector>

#include "launcher/mpirun/invocation.h"

// The options' values that have a syntax of their own.
namespace halyard::launcher {

/// --display
void read_displays(Invocation& invocation, std::string_view list);
/// --output, and one item of its list
void read_output(Invocation& invocation, std::string_view list);
void read_output_item(Invocation& invocation, std::string_view item);
/// --runtime-options
void read_runtime_options(Invocation& invocation, std::string_view list);

std::chrono::seconds parse_timeout(std::string_view text);
std::vector<int> parse_forwarded_signals(std::string_view list);

/// Checks and adds NAME, NAME* or NAME=value.
void add_export(Words& exports, const std::string& item);

}  // namespace halyard::launcher
