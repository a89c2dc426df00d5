#define FMT_HEADER_ONLY
#include "runtime/text.h"

#include <fmt/format.h>

namespace halyard {

std::string format_erased(fmt::string_view pattern, fmt::format_args arguments) {
  return fmt::vformat(pattern, arguments);
}

}  // namespace halyard
