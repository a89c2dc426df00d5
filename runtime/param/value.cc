#include "runtime/param/value.h"

#include <climits>
#include <optional>

#include "runtime/error.h"
#include "runtime/words.h"

namespace halyard {
namespace {

using Type = Parameter::Type;
using Number = std::optional<std::int64_t>;

constexpr std::string_view size_suffixes = "kmgt";

/// Reads "12", "0x10", "8k", "8 kb" or "8kib".
Number parse_scaled(std::string_view text) {
  if (text.starts_with("0x")) return parse_integer<std::int64_t>(text.substr(2), 16);
  if (text.starts_with('+')) text.remove_prefix(1);
  const std::string_view digits = text.substr(0, text.find_first_not_of("-0123456789"));
  const std::string_view unit = trim(text.substr(digits.size()));
  Number number = parse_integer<std::int64_t>(digits);
  if (!number || unit.empty()) return number;

  const std::size_t power = size_suffixes.find(unit.front());
  const std::string_view rest = unit.substr(1);
  if (power == std::string_view::npos || !(rest.empty() || rest == "b" || rest == "ib")) return std::nullopt;
  if (__builtin_mul_overflow(*number, std::int64_t{1024} << (10 * power), &*number)) return std::nullopt;
  return number;
}

Number parse_boolean(std::string_view text) {
  for (const char* word : {"true", "t", "yes", "y", "on", "enabled"}) {
    if (text == word) return 1;
  }
  for (const char* word : {"false", "f", "no", "n", "off", "disabled"}) {
    if (text == word) return 0;
  }
  const Number number = parse_integer<std::int64_t>(text);
  return number ? Number(*number != 0) : std::nullopt;
}

Number parse_number(const Parameter::Description& parameter, std::string_view text) {
  if (parameter.type == Type::boolean) return parse_boolean(text);
  const Number number = parse_scaled(text);
  for (const auto& choice : parameter.choices) {
    if (lower_case(choice.name) == text || number == choice.number) return choice.number;
  }
  if (parameter.type == Type::enumeration || !number) return std::nullopt;
  return *number >= parameter.min && *number <= parameter.max ? number : std::nullopt;
}

/// Quotes are part of a string, but can mean nothing in any other type.
std::string_view without_quotes(std::string_view text) {
  const bool quoted = text.size() >= 2 && text.front() == text.back() && (text.front() == '"' || text.front() == '\'');
  return quoted ? trim(text.substr(1, text.size() - 2)) : text;
}

Parameter::Value parse_or_explain(const Parameter::Description& parameter, std::string_view text) {
  if (parameter.check) parameter.check(text);
  if (parameter.type == Type::string) return {.text = std::string(text)};
  const std::string word = lower_case(without_quotes(trim(text)));
  if (parameter.type == Type::selection) {
    try {
      return {.text = Selection(word).text()};
    } catch (const Error& error) {
      throw Error("{}", error.what()).note("allowed: {}", allowed_values(parameter));
    }
  }
  if (const Number number = parse_number(parameter, word)) return {.number = *number};
  throw Error("allowed: {}", allowed_values(parameter));
}

std::string size_text(std::int64_t size) {
  std::string suffix;
  for (const char next : size_suffixes) {
    if (size == 0 || size % 1024 != 0) break;
    size /= 1024;
    suffix = next;
  }
  return format("{}{}", size, suffix);
}

std::string integer_range(std::int64_t min, std::int64_t max) {
  if (max < INT_MAX) return format("an integer from {} to {}", min, max);
  return min > INT_MIN ? format("an integer of {} or more", min) : "an integer";
}

std::string size_range(std::int64_t min, std::int64_t max) {
  if (max < INT64_MAX) return format("a size from {} to {}", size_text(min), size_text(max));
  return min > 0 ? format("a size of {} or more", size_text(min)) : "a size, such as 4096, 64k or 2m";
}

}  // namespace

Parameter::Value parse_value(const Parameter::Description& parameter, std::string_view text, const Origin& origin) {
  try {
    return parse_or_explain(parameter, text);
  } catch (const Error& reason) {
    throw Error("bad value {} for parameter {}", quote(text), parameter.name)
        .note("set by: {}", origin_text(origin))
        .note("{}", reason.what());
  }
}

bool means_off(std::string_view text) { return parse_boolean(lower_case(trim(text))) == 0; }

std::string value_text(const Parameter::Description& parameter, const Parameter::Value& value) {
  if (parameter.type == Type::string || parameter.type == Type::selection) return value.text;
  if (parameter.type == Type::boolean) return value.number ? "true" : "false";
  for (const auto& choice : parameter.choices) {
    if (choice.number == value.number) return std::string(choice.name);
  }
  return std::to_string(value.number);
}

std::string allowed_values(const Parameter::Description& parameter) {
  std::vector<std::string> choices;
  choices.reserve(parameter.choices.size());
  for (const auto& choice : parameter.choices) choices.push_back(format("{} ({})", choice.name, choice.number));
  switch (parameter.type) {
    case Type::boolean:
      return "true (1) or false (0)";
    case Type::integer:
      return integer_range(parameter.min, parameter.max);
    case Type::size:
      return size_range(parameter.min, parameter.max);
    case Type::enumeration:
      return join(choices);
    case Type::selection:
      return "a,b to use only these components, or ^a,b to use all but these";
    case Type::string:
      break;
  }
  return "text";
}

std::string origin_text(const Origin& origin) {
  switch (origin.source) {
    case Source::built_in:
      return "default";
    case Source::environment:
      return format("environment ({})", origin.place);
    case Source::command_line:
      return "command line";
    case Source::written:
      return "API";
    default:
      return format("file ({})", origin.place);
  }
}

}  // namespace halyard
