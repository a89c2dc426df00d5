#pragma once

// The BTL from a process to itself.

#include "runtime/modex/modex.h"
#include "transport/btl/btl.h"

namespace halyard::btl::self {

extern const LimitParams limit_params;

std::unique_ptr<Btl> open(Modex& modex);

}  // namespace halyard::btl::self
