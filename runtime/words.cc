#include "runtime/words.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "runtime/text.h"

namespace halyard {

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const std::size_t replaced = diagonal + (letter != to[i - 1]);
      diagonal = std::exchange(row[i], std::min({replaced, row[i] + 1, row[i - 1] + 1}));
    }
  }
  return row.back();
}

std::string_view trim(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::string lower_case(std::string_view text) {
  // Not tolower, which follows the application's locale.
  std::string lower(text);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
  }
  return lower;
}

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> pieces;
  while (true) {
    const std::size_t end = text.find_first_of(separators);
    pieces.push_back(trim(text.substr(0, end)));
    if (end == std::string_view::npos) return pieces;
    text.remove_prefix(end + 1);
  }
}

std::optional<std::vector<std::string>> split_quoted(std::string_view text) {
  std::vector<std::string> words;
  bool in_word = false;
  char open_quote = 0;
  for (const char letter : text) {
    if (!open_quote && blanks.find(letter) != std::string_view::npos) {
      in_word = false;
      continue;
    }
    if (!std::exchange(in_word, true)) words.emplace_back();
    if (open_quote ? letter == open_quote : letter == '"' || letter == '\'') {
      open_quote = open_quote ? '\0' : letter;
    } else {
      words.back() += letter;
    }
  }
  if (open_quote) return std::nullopt;
  return words;
}

std::string quote(std::string_view text) {
  constexpr std::size_t longest = 100;
  std::string shown = "\"";
  for (const char letter : text.substr(0, longest)) {
    const unsigned code = static_cast<unsigned char>(letter);
    shown += code < ' ' || code == 0x7f ? format("\\x{:02x}", code) : std::string(1, letter);
  }
  return shown + (text.size() > longest ? "...\"" : "\"");
}

std::string join(const std::vector<std::string>& items, std::string_view separator, std::size_t limit) {
  std::string text;
  for (std::size_t i = 0; i < std::min(items.size(), limit); ++i) {
    if (i > 0) text += separator;
    text += items[i];
  }
  if (items.size() > limit) text += format(" and {} more", items.size() - limit);
  return text;
}

std::string plural(long long count, std::string_view noun) {
  return format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string_view nearest(std::string_view word, const std::vector<std::string_view>& candidates) {
  constexpr std::size_t longest_compared = 200;
  std::string_view best;
  std::size_t fewest = -1;
  for (const std::string_view candidate : candidates) {
    const std::size_t edits = edit_distance(word.substr(0, longest_compared), candidate);
    if (edits < fewest) {
      fewest = edits;
      best = candidate;
    }
  }
  return best;
}

}  // namespace halyard
