#include "launcher/mpirun/options.h"
#include "runtime/text.h"
#include "runtime/words.h"

namespace halyard::launcher {
namespace {

constexpr std::size_t help_column = 34;
constexpr std::size_t page_width = 100;

std::string describe(const Option& option) {
  const std::vector<std::string_view> names = spellings(option);
  std::string text;
  std::string line = format("  {} {}", join({names.begin(), names.end()}), option.values);
  if (line.size() >= help_column) text = format("  {}\n", trim(std::exchange(line, "")));
  line.resize(help_column - 1, ' ');
  for (const std::string_view word : split(option.help, " ")) {
    if (line.size() + word.size() >= page_width) text += std::exchange(line, std::string(help_column - 1, ' ')) + "\n";
    line += format(" {}", word);
  }
  return text + line + "\n";
}

}  // namespace

std::string help_text() {
  std::string text =
      "Usage: mpirun [OPTION...] PROGRAM [ARGUMENT...] [: [OPTION...] PROGRAM [ARGUMENT...]]...\n"
      "Runs an MPI job. Every option takes one dash or two.\n";
  for (const OptionGroup& group : option_groups()) {
    text += format("\n{}\n", group.title);
    for (const Option& option : group.options) text += describe(option);
  }
  return text;
}

}  // namespace halyard::launcher
