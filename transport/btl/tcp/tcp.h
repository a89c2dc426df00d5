#pragma once

// The BTL over TCP, on IPv4 and IPv6.

#include "runtime/modex/modex.h"
#include "transport/btl/btl.h"

namespace halyard::btl::tcp {

extern const LimitParams limit_params;

std::unique_ptr<Btl> open(Modex& modex);

}  // namespace halyard::btl::tcp
