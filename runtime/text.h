#pragma once

#include <fmt/core.h>

#include <string>

namespace halyard {

std::string format_erased(fmt::string_view pattern, fmt::format_args arguments);

/// {fmt}'s formatting, of numbers, strings and `void*`. Its code is compiled once, in text.cc, and stays hidden.
template <class... Arguments>
std::string format(fmt::format_string<const Arguments&...> pattern, const Arguments&... arguments) {
  return format_erased(pattern, fmt::make_format_args(arguments...));
}

}  // namespace halyard
