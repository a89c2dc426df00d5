#include "runtime/error.h"

#include <cerrno>
#include <system_error>

namespace halyard {

Error system_error(std::string_view action) {
  return Error("cannot {}: {}", action, std::generic_category().message(errno));
}

}  // namespace halyard
