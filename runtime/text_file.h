#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "runtime/bytes.h"
#include "runtime/error.h"
#include "runtime/function_ref.h"

namespace halyard {

/// Room for a rankfile of a million ranks.
inline constexpr std::size_t max_text_file_size = 64 * MiB;
inline constexpr std::size_t max_line_length = 64 * KiB;

/// Where a `#` starts a comment.
enum class Comments {
  anywhere,
  /// As in a shell, for files whose values may hold one.
  between_words,
};

/// A line that says something, without its comment and surrounding blanks.
struct TextLine {
  std::string_view text;
  std::string_view path;
  int number = 0;

  /// "PATH:NUMBER".
  std::string where() const;
  /// The words, as `split_quoted` finds them.
  std::vector<std::string> words() const;
};

/// The text of a file that a user wrote, less any byte-order mark. `kind`, such as "hostfile", is for messages.
std::string read_text_file(std::string_view kind, const std::string& path);

/// Visits the lines of such a file, whatever its line ends. An `Error` from `visit` gains "KIND PATH:LINE: " in front.
void for_each_line(std::string_view kind, const std::string& path, Comments comments,
                   FunctionRef<void(const TextLine&)> visit);

}  // namespace halyard
