#include "launcher/job/line_format.h"

#include <algorithm>
#include <array>
#include <bit>
#include <ctime>

#include "runtime/text.h"

namespace halyard::launcher {
namespace {

std::string time_now() {
  const std::time_t now = std::time(nullptr);
  std::tm local{};
  std::array<char, 64> text{};
  return {text.data(), std::strftime(text.data(), text.size(), "%a %b %e %T %Y", ::localtime_r(&now, &local))};
}

/// Takes a line, with its newline if it has one, from the front of `text`.
std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1);
  text.remove_prefix(line.size());
  return line;
}

/// The length of the UTF-8 character that `text` starts with, or 0 if it is malformed or XML forbids it.
std::size_t xml_character_length(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  const std::size_t length = std::countl_one(lead);
  if (length == 0) return lead >= ' ' || lead == '\t' ? 1 : 0;
  if (length == 1 || length > 4 || length > text.size()) return 0;
  char32_t code = lead & (0x7f >> length);
  for (const char next : text.substr(1, length - 1)) {
    if ((next & 0xc0) != 0x80) return 0;
    code = code << 6 | (next & 0x3f);
  }
  constexpr std::array<char32_t, 5> lowest{0, 0, 0x80, 0x800, 0x10000};
  const bool forbidden = (code >= 0xd800 && code <= 0xdfff) || code == 0xfffe || code == 0xffff || code > 0x10ffff;
  return code < lowest[length] || forbidden ? 0 : length;
}

const char* xml_entity(char letter) {
  switch (letter) {
    case '<':
      return "&lt;";
    case '>':
      return "&gt;";
    case '&':
      return "&amp;";
    case '"':
      return "&quot;";
    case '\n':
      return "&#010;";
    case '\r':
      return "&#013;";
    default:
      return nullptr;
  }
}

}  // namespace

const char* stream_name(Stream stream) { return stream == Stream::out ? "stdout" : "stderr"; }

std::string escape_xml(std::string_view text) {
  std::string escaped;
  while (!text.empty()) {
    const std::size_t length = xml_character_length(text);
    if (const char* entity = xml_entity(text[0])) {
      escaped += entity;
    } else {
      escaped += length > 0 ? text.substr(0, length) : "&#xFFFD;";
    }
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return escaped;
}

std::string_view LineFormatter::format(const LineSource& source, std::string_view text) {
  if (style_.is_plain() || text.empty()) return text;
  result_.clear();
  if (style_.xml) {
    add_elements(source, text);
  } else {
    add_prefixed(source, text);
  }
  return result_;
}

void LineFormatter::add_prefixed(const LineSource& source, std::string_view text) {
  std::string prefix = style_.timestamp ? time_now() : "";
  if (style_.tag) prefix += halyard::format("[1,{}]", source.rank);
  if (style_.detailed) prefix += halyard::format("[{}:{}]", source.host, source.process_id);
  prefix += halyard::format("<{}>:", stream_name(source.stream));

  // A line belongs to one rank: its own rank continues it, and any other starts a new one.
  const std::pair writer(source.rank, source.stream);
  const bool ends_mid_line = !text.ends_with('\n');
  if (unfinished_) result_ += unfinished_ == writer ? take_line(text) : "\n";
  while (!text.empty()) (result_ += prefix) += take_line(text);
  unfinished_ = ends_mid_line ? std::optional(writer) : std::nullopt;
}

void LineFormatter::add_elements(const LineSource& source, std::string_view text) {
  std::string attributes = halyard::format("rank=\"{}\"", source.rank);
  if (style_.detailed)
    attributes += halyard::format(" host=\"{}\" pid=\"{}\"", escape_xml(source.host), source.process_id);
  if (style_.timestamp) attributes += halyard::format(" timestamp=\"{}\"", time_now());
  while (!text.empty()) {
    result_ +=
        halyard::format("<{0} {1}>{2}</{0}>\n", stream_name(source.stream), attributes, escape_xml(take_line(text)));
  }
}

}  // namespace halyard::launcher
