#include "transport/btl/openib/openib.h"

// Takes the place of the transport in a build without rdma-core.
namespace halyard::btl::openib {

std::unique_ptr<Btl> open(Modex& /*modex*/) { return nullptr; }

}  // namespace halyard::btl::openib
