#pragma once

#include <span>
#include <string>
#include <vector>

namespace halyard::launcher {

using Words = std::vector<std::string>;

/// Joins words with spaces, quoting those that a shell would not read back as they are.
std::string quote_command(std::span<const std::string> words);

/// The null-terminated array that `execve` takes. It points into `words`.
std::vector<char*> exec_array(const Words& words);

}  // namespace halyard::launcher
