// The classic formats: a stream of numbers, in which each list begins with its length.

#include <algorithm>
#include <climits>

#include "mpi/coll/tuned/rules_formats.h"
#include "runtime/words.h"

namespace halyard::mpi::coll::tuned {
namespace {

constexpr std::string_view version_prefix = "rule-file-version-";

struct Word {
  std::string_view text;
  int line;
};

/// Adds an entry that holds from `start` on. The one before it ends there, and gives way if it has the same start.
template <class Entry>
Entry& add_from(std::vector<Entry>& entries, Interval Entry::*interval, std::int64_t start) {
  if (!entries.empty() && (entries.back().*interval).min == start) entries.pop_back();
  if (!entries.empty()) (entries.back().*interval).max = start - 1;
  (entries.emplace_back().*interval).min = start;
  return entries.back();
}

class Reader {
 public:
  explicit Reader(const std::vector<RulesLine>& lines) {
    for (const RulesLine& line : lines) {
      for (const std::string_view word : split(line.text, blanks)) {
        if (!word.empty()) words_.push_back({word, line.number});
      }
    }
  }

  Rules read() {
    read_version();
    Rules rules;
    std::array<int, collective_count> first_lines{};
    const std::int64_t count = take("the number of collectives", collective_count);
    for (std::int64_t index = 0; index < count; ++index) {
      const CollectiveEntry& collective = collectives()[take("a collective's id", collective_count - 1)];
      if (const int first = std::exchange(first_lines[static_cast<std::size_t>(collective.id)], line()))
        fail(Error("{} has rules already, from line {} on", collective.name, first));
      read_blocks(collective, rules[collective.id]);
    }
    if (next_ < words_.size()) {
      throw BadLine(words_[next_].line, Error("{} follows the last rule", quote(words_[next_].text))
                                            .note("check the numbers of collectives, blocks and rules"));
    }
    return rules;
  }

 private:
  void read_version() {
    const std::string first = lower_case(words_.front().text);
    if (!first.starts_with(version_prefix)) return;
    ++next_;
    const int version = parse_integer<int>(first.substr(version_prefix.size())).value_or(0);
    if (version != 1 && version != 2) fail(Error("{} is no known format; there are versions 1 and 2", quote(first)));
    has_requests_ = version == 2;
  }

  void read_blocks(const CollectiveEntry& collective, std::vector<RuleBlock>& blocks) {
    const std::int64_t count = take(format("the number of blocks for {}", collective.name));
    for (std::int64_t index = 0; index < count; ++index) {
      const std::int64_t ranks = take("a block's number of ranks");
      if (!blocks.empty()) check_order("block", "ranks", blocks.back().ranks.min, ranks);
      RuleBlock& block = add_from(blocks, &RuleBlock::ranks, ranks);
      const std::int64_t rules = take("the number of rules in a block");
      for (std::int64_t rule = 0; rule < rules; ++rule) read_rule(collective, block.rules);
    }
  }

  void read_rule(const CollectiveEntry& collective, std::vector<Rule>& rules) {
    const bool starts_line = left_on_line() == 0;
    const std::int64_t bytes = take("a rule's message size", INT64_MAX);
    if (starts_line) check_length(1 + left_on_line());
    if (rules.empty() && bytes != 0) {
      fail(Error("a block's first rule must be for 0 bytes, not {}", bytes)
               .note("a first rule of 0 0 0 0 leaves smaller messages to the built-in choice"));
    }
    if (!rules.empty()) check_order("rule", "bytes", rules.back().bytes.min, bytes);
    Method& method = add_from(rules, &Rule::bytes, bytes).method;
    const std::string_view algorithm = take_word("a rule's algorithm");
    method.algorithm = on_line(line(), [&] { return collective.number_of(algorithm); });
    method.fanout = static_cast<int>(take("a rule's fan-out"));
    method.segment = take("a rule's segment size", INT64_MAX);
    if (has_requests_ && left_on_line() != 0) method.requests = static_cast<int>(take("a rule's most requests"));
  }

  /// Line ends mean nothing, but a rule on a line of its own with a number too few or too many would shift all others.
  void check_length(std::size_t numbers) const {
    if (numbers == 5 && !has_requests_)
      fail(Error("this rule has 5 numbers").note("a fifth needs {}2 as the first line", version_prefix));
    if (numbers == 3)
      fail(Error("this rule has 3 numbers").note("it needs 4: message size, algorithm, fan-out and segment size"));
  }

  void check_order(std::string_view entry, std::string_view unit, std::int64_t before, std::int64_t now) const {
    if (now >= before) return;
    fail(Error("the {0} for {2} {1} follows that for {3}", entry, unit, now, before)
             .note("put the {}s in rising order, and check their number", entry));
  }

  std::string_view take_word(std::string_view what) {
    if (next_ == words_.size()) {
      fail(Error("the file ends where {} should follow", what)
               .note("check the numbers of collectives, blocks and rules"));
    }
    return words_[next_++].text;
  }

  std::int64_t take(std::string_view what, std::int64_t max = INT_MAX) {
    const std::string_view word = take_word(what);
    const auto number =
        word.starts_with("0x") ? parse_integer<std::int64_t>(word.substr(2), 16) : parse_integer<std::int64_t>(word);
    if (number && *number >= 0 && *number <= max) return *number;
    const std::string range = max >= INT_MAX && number <= max ? "of 0 or more" : format("from 0 to {}", max);
    fail(Error("{} must be a whole number {}, not {}", what, range, quote(word)));
  }

  /// Of the word that was taken last.
  int line() const { return words_[next_ - 1].line; }
  /// Counts no further than a rule can reach.
  std::size_t left_on_line() const {
    const auto rest = std::span(words_).subspan(next_, std::min<std::size_t>(words_.size() - next_, 5));
    return std::ranges::count(rest, line(), &Word::line);
  }
  [[noreturn]] void fail(Error error) const { throw BadLine(line(), std::move(error)); }

  std::vector<Word> words_;
  std::size_t next_ = 0;
  bool has_requests_ = false;
};

}  // namespace

Rules read_classic_rules(const std::vector<RulesLine>& lines) { return Reader(lines).read(); }

}  // namespace halyard::mpi::coll::tuned
