#pragma once

#include <exception>
#include <string>
#include <utility>

#include "runtime/text.h"

namespace halyard {

/// A failure that the user will read: what happened, with the numbers, then where they came from and what to try.
///
///   throw Error("cannot place {} ranks on {} slots", ranks, slots).note("use -n {}, or add hosts", slots);
///
/// It ends up in `main`, or in a generated MPI entry point.
class Error : public std::exception {
 public:
  template <class... Arguments>
  [[gnu::cold]] explicit Error(fmt::format_string<const Arguments&...> problem, const Arguments&... arguments)
      : text_(halyard::format(problem, arguments...)) {}

  /// Adds an indented line of detail or advice.
  template <class... Arguments>
  Error&& note(fmt::format_string<const Arguments&...> line, const Arguments&... arguments) && {
    text_ += "\n  " + halyard::format(line, arguments...);
    return std::move(*this);
  }

  const char* what() const noexcept override { return text_.c_str(); }

 private:
  std::string text_;
};

/// "cannot ACTION: REASON", with the reason taken from `errno`.
[[gnu::cold]] Error system_error(std::string_view action);

}  // namespace halyard
