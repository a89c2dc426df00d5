#include "runtime/modex/modex.h"

#include <cstdlib>

#include "runtime/modex/pmix_client.h"
#include "runtime/modex/singleton.h"

namespace halyard {

std::unique_ptr<Modex> Modex::connect() {
  // Asking the environment spares a job of one the cost of starting PMIx only to hear that there is no server.
  return std::getenv("PMIX_NAMESPACE") != nullptr ? connect_to_pmix() : make_singleton();
}

}  // namespace halyard
