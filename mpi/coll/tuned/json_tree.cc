#include "mpi/coll/tuned/json_tree.h"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <sstream>

#include "runtime/words.h"

namespace halyard::mpi::coll::tuned {
namespace {

constexpr std::size_t max_depth = 16;

/// Open MPI's manual shows a file with such a comma.
std::string without_last_commas(std::string text) {
  for (std::size_t comma = text.find(','); comma != std::string::npos; comma = text.find(',', comma + 1)) {
    const std::size_t next = text.find_first_not_of(blanks, comma + 1);
    if (next != std::string::npos && (text[next] == ']' || text[next] == '}')) text[comma] = ' ';
  }
  return text;
}

/// Receives the parser's events. The parser gives no positions, but its stream does.
class TreeBuilder {
 public:
  explicit TreeBuilder(const std::vector<RulesLine>& lines) : lines_(lines) {
    std::string text;
    for (const RulesLine& line : lines) ends_.push_back(std::ssize(text.append(line.text).append("\n")));
    std::ranges::replace(text, '\t', ' ');  // JSON forbids them in strings.
    stream_.str(without_last_commas(std::move(text)));
  }

  JsonNode build() {
    nlohmann::json::sax_parse(stream_, this, nlohmann::json::input_format_t::json, true, true);
    return std::move(open_.front().children.front());
  }

  bool null() { return scalar("null"); }
  bool boolean(bool value) { return scalar(value ? "true" : "false"); }
  bool number_integer(std::int64_t value) { return scalar(std::to_string(value)); }
  bool number_unsigned(std::uint64_t value) { return scalar(std::to_string(value)); }
  bool number_float(double value, const std::string& text) {
    // Programs that hold all numbers as doubles write 1024.0 or 1e6.
    const bool is_whole = std::abs(value) <= 0x1p53 && value == std::trunc(value);
    return is_whole ? number_integer(static_cast<std::int64_t>(value)) : scalar(text);
  }
  bool string(const std::string& text) { return scalar(std::string(trim(text))); }
  static bool binary(const nlohmann::json::binary_t& /*bytes*/) { return false; }
  bool start_object(std::size_t /*size*/) { return open(JsonNode::Kind::object); }
  bool start_array(std::size_t /*size*/) { return open(JsonNode::Kind::array); }
  bool end_object() { return close(); }
  bool end_array() { return close(); }

  bool key(const std::string& name) {
    const std::vector<JsonNode>& members = open_.back().children;
    if (const auto first = std::ranges::find(members, name, &JsonNode::key); first != members.end())
      throw BadLine(line(), Error("{} is given already, on line {}", quote(name), first->line));
    key_ = name;
    return true;
  }

  bool parse_error(std::size_t /*position*/, const std::string& token, const std::exception& /*error*/) {
    if (token.empty() || stream_.rdbuf()->in_avail() <= 0)
      throw BadLine(line(), Error("the JSON ends too early").note("check that each bracket and quote is closed"));
    throw BadLine(line(), Error("this is not valid JSON: {}", quote(lines_[line_index()].text))
                              .note("check its quotes, commas and brackets, and the end of the line before"));
  }

 private:
  /// Of the last character that was read.
  std::size_t line_index() {
    const std::ptrdiff_t position = stream_.rdbuf()->pubseekoff(0, std::ios::cur, std::ios::in);
    return std::ranges::lower_bound(ends_, position) - ends_.begin();
  }
  int line() { return lines_[line_index()].number; }

  bool scalar(std::string text) {
    open_.back().children.push_back({JsonNode::Kind::scalar, line(), std::exchange(key_, {}), std::move(text)});
    return true;
  }
  bool open(JsonNode::Kind kind) {
    if (open_.size() > max_depth) throw BadLine(line(), Error("brackets are nested more than {} deep", max_depth));
    open_.push_back({kind, line(), std::exchange(key_, {})});
    return true;
  }
  bool close() {
    open_[open_.size() - 2].children.push_back(std::move(open_.back()));
    open_.pop_back();
    return true;
  }

  const std::vector<RulesLine>& lines_;
  std::vector<std::ptrdiff_t> ends_;
  std::istringstream stream_;
  std::vector<JsonNode> open_{1};  ///< The first only holds the result.
  std::string key_;
};

}  // namespace

JsonNode parse_json(const std::vector<RulesLine>& lines) { return TreeBuilder(lines).build(); }

}  // namespace halyard::mpi::coll::tuned
