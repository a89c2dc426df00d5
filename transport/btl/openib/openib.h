#pragma once

#include "runtime/modex/modex.h"
#include "transport/btl/btl.h"

// InfiniBand and RoCE, through libibverbs.
namespace halyard::btl::openib {

extern const LimitParams limit_params;

/// Null if the host has no active port, or Halyard was built without rdma-core.
std::unique_ptr<Btl> open(Modex& modex);

}  // namespace halyard::btl::openib
