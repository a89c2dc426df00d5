// The JSON format. Every key is checked, since a misspelt bound would silently widen its rule.

#include <algorithm>
#include <climits>

#include "mpi/coll/tuned/json_tree.h"
#include "runtime/words.h"

namespace halyard::mpi::coll::tuned {
namespace {

using Kind = JsonNode::Kind;

[[noreturn]] void fail(const JsonNode& node, Error error) { throw BadLine(node.line, std::move(error)); }

const JsonNode& expect(Kind kind, const JsonNode& node, std::string_view what) {
  constexpr std::string_view kinds[] = {"a number or a string", "an object, in { }", "a list, in [ ]"};
  if (node.kind != kind) fail(node, Error("{} must be {}", what, kinds[static_cast<int>(kind)]));
  return node;
}

const std::string& text_of(const JsonNode& member) { return expect(Kind::scalar, member, member.key).text; }

bool is_remark(std::string_view key) {
  return key.find_first_of("_$") == 0 || key == "comment" || key == "description";
}

/// An object whose keys are all among those that it may have.
class Members {
 public:
  Members(const JsonNode& node, std::string_view what, const std::vector<std::string_view>& keys)
      : node_(expect(Kind::object, node, what)), what_(what) {
    for (const JsonNode& member : node.children) {
      if (is_remark(member.key) || std::ranges::count(keys, lower_case(member.key)) != 0) continue;
      fail(member, Error("{} has no key {}; the nearest is {}", what, quote(member.key), nearest(member.key, keys)));
    }
  }

  const JsonNode* find(std::string_view key) const {
    const auto it = std::ranges::find(node_.children, key, [](const JsonNode& node) { return lower_case(node.key); });
    return it == node_.children.end() ? nullptr : &*it;
  }
  const JsonNode& operator[](std::string_view key) const {
    if (find(key) == nullptr) fail(node_, Error("{} needs the key {}", what_, key));
    return *find(key);
  }

  std::int64_t number(std::string_view key, std::int64_t max) const {
    const JsonNode* member = find(key);
    if (member == nullptr) return 0;
    const auto value = parse_integer<std::int64_t>(text_of(*member));
    if (!value || *value < 0 || *value > max)
      fail(*member, Error("{} must be a whole number from 0 to {}, not {}", key, max, quote(member->text)));
    return *value;
  }

  Interval bounds(std::string_view min_key, std::string_view max_key) const {
    Interval interval{number(min_key, INT64_MAX)};
    const JsonNode* max = find(max_key);
    if (max != nullptr && lower_case(text_of(*max)) != "inf") interval.max = number(max_key, INT64_MAX);
    if (interval.max < interval.min)
      fail(node_, Error("{} is {}, which is less than {}, {}", max_key, interval.max, min_key, interval.min));
    return interval;
  }

 private:
  const JsonNode& node_;
  std::string_view what_;
};

Rule read_rule(const CollectiveEntry& collective, const JsonNode& node) {
  const Members rule(node, "a rule", {"msg_size_min", "msg_size_max", "alg", "faninout", "seg_size", "reqs"});
  const JsonNode& algorithm = rule["alg"];
  return {rule.bounds("msg_size_min", "msg_size_max"),
          {on_line(algorithm.line, [&] { return collective.number_of(text_of(algorithm)); }),
           static_cast<int>(rule.number("faninout", INT_MAX)), rule.number("seg_size", INT64_MAX),
           static_cast<int>(rule.number("reqs", INT_MAX))}};
}

Distribution read_distribution(const JsonNode& node) {
  const auto* name = std::ranges::find(distribution_names, lower_case(text_of(node)));
  if (name == std::end(distribution_names))
    fail(node, Error("{} must be any, one-per-node or single-node, not {}", node.key, quote(node.text)));
  return static_cast<Distribution>(name - distribution_names);
}

RuleBlock read_block(const CollectiveEntry& collective, const JsonNode& node) {
  const Members members(node, "a block", {"comm_size_min", "comm_size_max", "comm_rank_distribution", "rules"});
  RuleBlock block{members.bounds("comm_size_min", "comm_size_max")};
  if (const JsonNode* it = members.find("comm_rank_distribution")) block.distribution = read_distribution(*it);
  for (const JsonNode& rule : expect(Kind::array, members["rules"], "rules").children)
    block.rules.push_back(read_rule(collective, rule));
  return block;
}

/// Open MPI's schema writes some names without their underscores.
std::string squeezed(std::string_view name) {
  std::string letters = lower_case(name);
  std::erase(letters, '_');
  return letters;
}

const CollectiveEntry& collective_named_by(const JsonNode& member) {
  std::vector<std::string_view> names;
  for (const CollectiveEntry& collective : collectives()) {
    if (squeezed(collective.name) == squeezed(member.key)) return collective;
    names.push_back(collective.name);
  }
  fail(member, Error("there is no collective {}; the nearest is {}", quote(member.key), nearest(member.key, names)));
}

void check_constant(const JsonNode* member, std::string_view value) {
  if (member != nullptr && lower_case(text_of(*member)) != value)
    fail(*member, Error("{} must be {}, not {}", member->key, value, quote(member->text)));
}

}  // namespace

Rules read_json_rules(const std::vector<RulesLine>& lines) {
  const JsonNode tree = parse_json(lines);
  const Members file(tree, "a rules file", {"rule_file_version", "module", "collectives"});
  check_constant(file.find("rule_file_version"), "3");
  check_constant(file.find("module"), "tuned");
  Rules rules;
  for (const JsonNode& member : expect(Kind::object, file["collectives"], "collectives").children) {
    const CollectiveEntry& collective = collective_named_by(member);
    for (const JsonNode& block : expect(Kind::array, member, member.key).children)
      rules[collective.id].push_back(read_block(collective, block));
  }
  return rules;
}

}  // namespace halyard::mpi::coll::tuned
