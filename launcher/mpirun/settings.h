#pragma once

#include "launcher/mpirun/invocation.h"

namespace halyard::launcher {

/// Gives the command line's parameters to the registry and to PMIx, and adds to `invocation` what tune files,
/// parameters and the environment ask for.
void apply_settings(Invocation& invocation);

}  // namespace halyard::launcher
