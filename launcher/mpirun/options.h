#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "launcher/mpirun/invocation.h"

namespace halyard::launcher {

/// A row of the table that both the parser and --help read.
struct Option {
  /// Its spellings, with spaces between. Each is taken with one dash or two.
  std::string_view names;
  /// A placeholder for each value that it takes, with spaces between.
  std::string_view values;
  /// What it does, or why it is refused.
  std::string_view help;
  /// Null for an option that is refused.
  void (*apply)(Invocation&, const Words& values) = nullptr;
};

struct OptionGroup {
  std::string_view title;
  std::span<const Option> options;
};

std::span<const OptionGroup> option_groups();

/// By a name without dashes. Null if there is none.
const Option* find_option(std::string_view name);

/// Every spelling, with its dashes.
std::vector<std::string_view> spellings(const Option& option);

std::string help_text();

}  // namespace halyard::launcher
