#include "runtime/modex/modex.h"

#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "runtime/modex/pmix_client.h"
#include "runtime/modex/singleton.h"

namespace halyard {

std::unique_ptr<Modex> Modex::connect() {
  // Asking the environment spares a job of one the cost of starting PMIx only to hear that there is no server.
  return std::getenv("PMIX_NAMESPACE") != nullptr ? connect_to_pmix() : make_singleton();
}

void Modex::warn(std::string_view /*topic*/, std::string_view message) {
  ::dprintf(STDERR_FILENO, "halyard: warning: %s\n", std::string(message).c_str());
}

}  // namespace halyard
