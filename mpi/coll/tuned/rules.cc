#include "mpi/coll/tuned/rules.h"

#include <algorithm>

#include "mpi/coll/tuned/rules_formats.h"
#include "runtime/text_file.h"
#include "runtime/words.h"

namespace halyard::mpi::coll::tuned {
namespace {

constexpr std::string_view kind = "rules file";

std::string_view name_of(Distribution distribution) { return distribution_names[static_cast<int>(distribution)]; }

std::string_view name_of(const CollectiveEntry& collective, const Method& method) {
  return method.algorithm == 0 ? "ignore" : collective.find(method.algorithm)->name;
}

/// JSON members, each with a comma after it.
std::string json_bounds(std::string_view name, Interval interval) {
  const std::string max = interval.max == Interval::unbounded ? "\"inf\"" : std::to_string(interval.max);
  return format(R"("{0}_min": {1}, "{0}_max": {2}, )", name, interval.min, max);
}

std::string json_rule(const CollectiveEntry& collective, const Rule& rule) {
  const Method& method = rule.method;
  std::string text = format(R"({}"alg": "{}")", json_bounds("msg_size", rule.bytes), name_of(collective, method));
  if (method.fanout != 0) text += format(R"(, "faninout": {})", method.fanout);
  if (method.segment != 0) text += format(R"(, "seg_size": {})", method.segment);
  if (method.requests != 0) text += format(R"(, "reqs": {})", method.requests);
  return "\n        {" + text + "}";
}

std::string json_block(const CollectiveEntry& collective, const RuleBlock& block) {
  std::vector<std::string> rules;
  rules.reserve(block.rules.size());
  for (const Rule& rule : block.rules) rules.push_back(json_rule(collective, rule));
  return format("\n      {{{}\"comm_rank_distribution\": \"{}\", \"rules\": [{}\n      ]}}",
                json_bounds("comm_size", block.ranks), name_of(block.distribution), join(rules, ","));
}

std::string describe(Interval interval, std::string_view unit) {
  if (interval.max == Interval::unbounded) return format("{} or more {}s", interval.min, unit);
  return interval.min == interval.max ? plural(interval.min, unit)
                                      : format("{} to {} {}s", interval.min, interval.max, unit);
}

std::string_view describe(Needs needs) {
  constexpr std::string_view conditions[] = {"",
                                             ", if there are 2 ranks",
                                             ", if the number of ranks is even",
                                             ", if the operation commutes",
                                             ", unless in place",
                                             ", if the hosts are alike"};
  return conditions[static_cast<int>(needs)];
}

std::string describe(const CollectiveEntry& collective, const Method& method) {
  const Algorithm* algorithm = collective.find(method.algorithm);
  if (algorithm == nullptr) return "the built-in choice";
  std::string text = format("{} ({})", algorithm->name, method.algorithm.number);
  const auto add = [&](std::string_view setting, std::int64_t value, bool is_taken) {
    if (value != 0) text += format(", {} {}{}", setting, value, is_taken ? "" : " (no effect)");
  };
  add("fan-out", method.fanout, algorithm->takes.fanout);
  add("segment size", method.segment, algorithm->takes.segment);
  add("requests", method.requests, algorithm->takes.requests);
  return text.append(describe(algorithm->needs));
}

}  // namespace

Method Rules::find(Collective collective, int ranks, std::int64_t bytes, FunctionRef<Spread()> spread) const {
  for (const RuleBlock& block : (*this)[collective]) {
    if (!block.ranks.contains(ranks)) continue;
    if (block.distribution == Distribution::one_per_node && !spread().one_per_node) continue;
    if (block.distribution == Distribution::single_node && !spread().single_node) continue;
    const auto rule = std::ranges::find_if(block.rules, [&](const Rule& it) { return it.bytes.contains(bytes); });
    return rule == block.rules.end() ? Method{} : rule->method;
  }
  return {};
}

Rules read_rules(const std::string& path) {
  std::vector<RulesLine> lines;
  for_each_line(kind, path, Comments::anywhere, [&](const TextLine& line) {
    lines.push_back({line.number, std::string(line.text)});
  });
  if (lines.empty()) throw Error("{} {} is empty", kind, path);
  try {
    const bool is_json = lines.front().text.find_first_of("{[/") == 0;
    return is_json ? read_json_rules(lines) : read_classic_rules(lines);
  } catch (const BadLine& error) {
    throw Error("{} {}:{}: {}", kind, path, error.line, error.what());
  }
}

std::string to_json(const Rules& rules) {
  std::vector<std::string> members;
  for (const CollectiveEntry& collective : collectives()) {
    std::vector<std::string> blocks;
    for (const RuleBlock& block : rules[collective.id]) blocks.push_back(json_block(collective, block));
    if (!blocks.empty()) members.push_back(format("\n    \"{}\": [{}\n    ]", collective.name, join(blocks, ",")));
  }
  return format("{{\n  \"rule_file_version\": 3,\n  \"module\": \"tuned\",\n  \"collectives\": {{{}\n  }}\n}}\n",
                join(members, ","));
}

std::string describe(const Rules& rules) {
  std::string text;
  for (const CollectiveEntry& collective : collectives()) {
    if (!rules[collective.id].empty()) text += format("{}\n", collective.name);
    for (const RuleBlock& block : rules[collective.id]) {
      const bool is_anywhere = block.distribution == Distribution::any;
      text += format("  {}{}\n", describe(block.ranks, "rank"),
                     is_anywhere ? "" : format(", {}", name_of(block.distribution)));
      for (const Rule& rule : block.rules)
        text += format("    {}: {}\n", describe(rule.bytes, "byte"), describe(collective, rule.method));
    }
  }
  return text + "Every other call gets the built-in choice.\n";
}

}  // namespace halyard::mpi::coll::tuned
