#pragma once

#include "launcher/command.h"
#include "launcher/mpirun/invocation.h"

namespace halyard::launcher {

/// So that the variables that list every program's size fit in an environment.
inline constexpr std::size_t max_programs = 10'000;

/// Reads mpirun's arguments and any appfile that they name. It has no other effect.
Invocation parse_command_line(const Words& arguments);

}  // namespace halyard::launcher
