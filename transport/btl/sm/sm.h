#pragma once

// The BTL between the processes of one host.

#include "runtime/modex/modex.h"
#include "transport/btl/btl.h"
#include "transport/btl/sm/ring.h"

namespace halyard::btl::sm {

extern const LimitParams limit_params;

std::unique_ptr<Btl> open(Modex& modex);

/// For the one inlined send. Null if `endpoint` belongs to another BTL.
RingWriter* ring_of(Endpoint& endpoint);

}  // namespace halyard::btl::sm
