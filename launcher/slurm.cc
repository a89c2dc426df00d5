#include "launcher/slurm.h"

#include <algorithm>
#include <cstdlib>

#include "runtime/error.h"
#include "runtime/words.h"

namespace halyard::launcher::slurm {
namespace {

constexpr auto npos = std::string_view::npos;
constexpr std::size_t max_name_length = 255;

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

/// Has `read` read a variable, which any error then names.
auto read_variable(const char* name, auto read) {
  try {
    return read(variable(name));
  } catch (const Error& error) {
    throw Error("{} is {}: {}", name, quote(variable(name)), error.what());
  }
}

void check_count(std::size_t hosts) {
  if (hosts > rmaps::max_hosts) throw Error("that is more hosts than the limit of {}", rmaps::max_hosts);
}

/// "08-10,12". A number is as wide as the first of its range.
Words expand_ranges(std::string_view ranges) {
  Words numbers;
  for (const std::string_view range : split(ranges, ",")) {
    const std::vector<std::string_view> ends = split(range, "-");
    const auto first = parse_integer<std::uint32_t>(ends.front());
    const auto last = parse_integer<std::uint32_t>(ends.back());
    if (ends.size() > 2 || !first || !last || *last < *first || ends.front().size() > max_name_length) {
      throw Error("{} is not a range", quote(range));
    }
    check_count(numbers.size() + (*last - *first) + 1);
    for (std::uint64_t number = *first; number <= *last; ++number) {
      numbers.push_back(format("{:0{}}", number, ends.front().size()));
    }
  }
  return numbers;
}

Words combine(const Words& starts, const Words& ends) {
  check_count(starts.size() * ends.size());
  Words names;
  for (const std::string& start : starts) {
    for (const std::string& end : ends) names.push_back(start + end);
    if (names.back().size() > max_name_length) throw Error("a name is longer than {} letters", max_name_length);
  }
  return names;
}

/// Takes one name, with any number of brackets in it, from the front of a list.
Words take_pattern(std::string_view& list) {
  Words names{""};
  while (!list.empty() && !list.starts_with(',')) {
    const bool is_bracket = list.starts_with('[');
    const std::size_t end = is_bracket ? list.find(']') : std::min(list.find_first_of("[],"), list.size());
    if (end == npos || end == 0) throw Error("its brackets do not match");
    names =
        combine(names, is_bracket ? expand_ranges(list.substr(1, end - 1)) : Words{std::string(list.substr(0, end))});
    list.remove_prefix(is_bracket ? end + 1 : end);
  }
  if (names[0].empty() || names[0].starts_with('-')) throw Error("{} is not a host name", quote(names[0]));
  return names;
}

}  // namespace

Words expand_hosts(std::string_view list) {
  for (Words hosts;; list.remove_prefix(1)) {
    for (std::string& name : take_pattern(list)) hosts.push_back(std::move(name));
    check_count(hosts.size());
    if (list.empty()) return hosts;
  }
}

std::vector<int> expand_counts(std::string_view list, std::size_t limit) {
  std::vector<int> counts;
  for (const std::string_view item : split(list, ",")) {
    const std::size_t mark = item.ends_with(')') ? item.find("(x") : npos;
    const auto count = parse_integer<int>(item.substr(0, mark));
    const auto times = parse_integer<std::size_t>(mark == npos ? "1" : item.substr(mark + 2, item.size() - mark - 3));
    if (!count || *count < 0 || *count > rmaps::max_ranks || !times) throw Error("{} is not a count", quote(item));
    if (*times > limit - counts.size())
      throw Error("the allocation has only {}", plural(std::ptrdiff_t(limit), "host"));
    counts.insert(counts.end(), *times, *count);
  }
  return counts;
}

std::vector<rmaps::Host> allocation() {
  // An ssh session on an allocated node has the job's number, but no list.
  if (variable("SLURM_JOB_ID").empty() || variable("SLURM_JOB_NODELIST").empty()) return {};
  Words names = read_variable("SLURM_JOB_NODELIST", expand_hosts);
  const std::vector<int> slots =
      read_variable("SLURM_TASKS_PER_NODE", [&](std::string_view text) { return expand_counts(text, names.size()); });
  // Inside a step on some of the hosts, the counts are that step's.
  if (slots.size() < names.size() && !variable("SLURM_STEP_NODELIST").empty()) {
    names = read_variable("SLURM_STEP_NODELIST", expand_hosts);
  }
  if (slots.size() != names.size()) {
    throw Error("SLURM_TASKS_PER_NODE has {} for {}", plural(std::ssize(slots), "count"),
                plural(std::ssize(names), "host"));
  }
  std::vector<rmaps::Host> hosts;
  for (const std::string& name : names) hosts.push_back({.name = name, .slots = slots[hosts.size()]});
  return hosts;
}

int node_number() {
  Words names = read_variable("SLURM_STEP_NODELIST", expand_hosts);
  std::ranges::sort(names);
  const auto own = std::ranges::find(names, variable("SLURMD_NODENAME"));
  if (own == names.end()) throw Error("SLURMD_NODENAME is not among the hosts of SLURM_STEP_NODELIST");
  return static_cast<int>(own - names.begin()) + 1;
}

}  // namespace halyard::launcher::slurm
