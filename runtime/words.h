#pragma once

#include <charconv>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Small tools for reading and writing what users type.
namespace halyard {

inline constexpr std::string_view blanks = " \t\r\n\v\f";
inline constexpr std::string_view name_letters = "abcdefghijklmnopqrstuvwxyz0123456789_";

std::string_view trim(std::string_view text);
std::string lower_case(std::string_view text);

/// The trimmed pieces between any of the separators, empty ones included.
std::vector<std::string_view> split(std::string_view text, std::string_view separators);

/// Splits at blanks. Single or double quotes keep a word together; empty if one is left open.
std::optional<std::vector<std::string>> split_quoted(std::string_view text);

/// The text in quotes, safe for a terminal: control characters are escaped, and long text is cut.
std::string quote(std::string_view text);

/// "a, b, c". Items past the limit are only counted.
std::string join(const std::vector<std::string>& items, std::string_view separator = ", ", std::size_t limit = -1);

/// "1 rank", "2 ranks".
std::string plural(long long count, std::string_view noun);

/// How many letters must be added, dropped or replaced.
std::size_t edit_distance(std::string_view from, std::string_view to);

/// The candidate that takes the fewest edits to reach from `word`. Empty if there are no candidates.
std::string_view nearest(std::string_view word, const std::vector<std::string_view>& candidates);

/// Empty unless the whole text is a number that fits the type.
template <class Integer>
std::optional<Integer> parse_integer(std::string_view text, int base = 10) {
  Integer value{};
  const auto [end, status] = std::from_chars(text.data(), text.data() + text.size(), value, base);
  if (status != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return value;
}

}  // namespace halyard
