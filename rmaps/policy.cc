#include "rmaps/policy.h"

#include <algorithm>

#include "rmaps/host.h"
#include "runtime/error.h"
#include "runtime/words.h"

namespace halyard::rmaps {
namespace {

using Words = std::vector<std::string_view>;

const Words objects = {"hwthread", "core", "l1cache", "l2cache", "l3cache", "numa", "package", "socket", "board"};
const Words map_modifiers = {"pe",      "span",     "oversubscribe", "nooversubscribe", "nolocal",
                             "hwtcpus", "corecpus", "inherit",       "noinherit",       "ordered",
                             "pe-list", "file",     "device"};

Words operator+(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

/// The keyword that the word spells, or is the start of if it is the start of no other.
std::string_view keyword(std::string_view what, std::string_view word, const Words& keywords) {
  const std::string lower = lower_case(word);
  Words begun;
  for (const std::string_view candidate : keywords) {
    if (candidate == lower) return candidate;
    if (candidate.starts_with(lower)) begun.push_back(candidate);
  }
  if (begun.size() == 1) return begun.front();
  throw Error("{} is not {}", quote(word), what).note("allowed: {}", join({keywords.begin(), keywords.end()}));
}

Level level_named(std::string_view name) {
  if (name == "socket") return Level::package;
  if (name == "board") return Level::machine;
  return static_cast<Level>(std::ranges::find(level_names, name) - level_names.begin());
}

/// Empty if the first piece is.
std::string_view binding_head(const Words& pieces) {
  return pieces[0].empty() ? "" : keyword("a binding policy", pieces[0], Words{"none"} + objects + Words{"cpu-list"});
}

/// "KEY" or "KEY=VALUE".
struct Item {
  explicit Item(std::string_view text) : key(trim(text.substr(0, text.find('=')))) {
    if (const std::size_t equals = text.find('='); equals != std::string_view::npos)
      value = trim(text.substr(equals + 1));
  }

  std::string_view required_value() const {
    if (!value || value->empty()) throw Error("{0} needs a value, as in {0}=VALUE", key);
    return *value;
  }
  void forbid_value() const {
    if (value) throw Error("{} takes no value", key);
  }

  std::string_view key;
  std::optional<std::string_view> value;
};

bool is_map_modifier(std::string_view text) {
  return std::ranges::find(map_modifiers, lower_case(Item(text).key)) != map_modifiers.end();
}

/// Cuts at colons, and at commas that come before a modifier as in 4.x. Other commas belong to lists.
Words map_pieces(std::string_view text) {
  Words pieces;
  for (std::string_view rest : split(text, ":")) {
    for (std::size_t comma = rest.find(','); comma != std::string_view::npos;) {
      const std::string_view after = rest.substr(comma + 1);
      if (is_map_modifier(after.substr(0, after.find(',')))) {
        pieces.push_back(rest.substr(0, comma));
        rest = after;
        comma = rest.find(',');
      } else {
        comma = rest.find(',', comma + 1);
      }
    }
    pieces.push_back(rest);
  }
  return pieces;
}

void apply_map_modifier(MapPolicy& policy, const Item& item) {
  const std::string_view name = keyword("a mapping modifier", item.key, map_modifiers);
  if (name == "pe") {
    policy.cpus_per_rank = parse_count("PE", item.required_value());
  } else if (name == "pe-list") {
    policy.cpu_list = parse_index_list(item.required_value());
  } else if (name == "file") {
    policy.file = item.required_value();
  } else if (name == "device") {
    policy.devices = parse_device_list(item.required_value());
  } else {
    item.forbid_value();
    policy.span |= name == "span";
    policy.ordered |= name == "ordered";
    policy.no_local |= name == "nolocal";
    if (name.ends_with("oversubscribe")) policy.oversubscribe = name == "oversubscribe";
    if (name.ends_with("cpus")) policy.cpu = name == "hwtcpus" ? Level::hwthread : Level::core;
    if (name.ends_with("inherit")) policy.inherit = name == "inherit";
  }
}

/// Reads the pieces before the modifiers, and returns how many they are.
std::size_t read_map_head(MapPolicy& policy, const Words& pieces) {
  using By = MapPolicy::By;
  const Item head(pieces.front());
  if (pieces.front().empty()) return 1;
  const std::string_view name =
      keyword("a mapping policy", head.key,
              Words{"slot", "node"} + objects + Words{"ppr", "seq", "rankfile", "pe-list", "dist"});
  if (name == "pe-list") {
    policy.by = By::pe_list;
    policy.cpu_list = parse_index_list(head.required_value());
    return 1;
  }
  head.forbid_value();
  if (name == "ppr") {
    if (pieces.size() < 3) throw Error("ppr needs a count and an object, as in ppr:2:package");
    policy.by = By::ppr;
    policy.ranks_per_object = parse_count("the ppr count", pieces[1]);
    policy.level = level_named(keyword("an object", pieces[2], objects + Words{"node"}));
    return 3;
  }
  constexpr std::pair<std::string_view, By> plain[] = {
      {"slot", By::slot}, {"node", By::node}, {"seq", By::seq}, {"rankfile", By::rankfile}, {"dist", By::dist}};
  const auto found = std::ranges::find(plain, name, &std::pair<std::string_view, By>::first);
  policy.by = found != std::end(plain) ? found->second : By::object;
  if (policy.by == By::object) policy.level = level_named(name);
  return 1;
}

}  // namespace

int parse_count(std::string_view what, std::string_view text, int least) {
  const std::optional<int> count = parse_integer<int>(trim(text));
  if (!count || *count < least || *count > max_ranks) {
    throw Error("{} must be a whole number from {} to the limit of {}, not {}", what, least, max_ranks, quote(text));
  }
  return *count;
}

IndexList parse_index_list(std::string_view text) {
  IndexList list;
  for (const std::string_view item : split(text, ",")) {
    const Words ends = split(item, "-");
    const std::optional<int> first = parse_integer<int>(ends.front());
    const std::optional<int> last = parse_integer<int>(ends.back());
    if (ends.size() > 2 || !first || !last || *first > *last) {
      throw Error("{} is not a list of numbers and rising ranges, such as 0,2-5", quote(text));
    }
    list.push_back({*first, *last});
  }
  return list;
}

std::vector<std::string> parse_device_list(std::string_view text) {
  std::vector<std::string> names;
  for (const std::string_view name : split(text, ",")) {
    if (!name.empty()) names.emplace_back(lower_case(name) == "auto" ? "auto" : name);
  }
  if (names.size() > 1 && std::ranges::find(names, "auto") != names.end()) {
    throw Error("auto cannot be mixed with the names of devices, in {}", quote(text));
  }
  return names;
}

MapPolicy parse_map_policy(std::string_view text) {
  MapPolicy policy;
  const Words pieces = map_pieces(text);
  for (std::size_t next = read_map_head(policy, pieces); next < pieces.size(); ++next) {
    const Item item(pieces[next]);
    const bool bare_device = policy.by == MapPolicy::By::dist && next == 1 && !item.value && !is_map_modifier(item.key);
    if (bare_device) {
      policy.devices = parse_device_list(item.key);
    } else if (!pieces[next].empty()) {
      apply_map_modifier(policy, item);
    }
  }
  return policy;
}

RankPolicy parse_rank_policy(std::string_view text) {
  using By = RankPolicy::By;
  if (trim(text).empty()) return {};
  const Words pieces = split(text, ":,");
  const std::string_view name = keyword("a ranking policy", pieces[0], Words{"slot", "node", "fill", "span"} + objects);
  const bool is_object = std::ranges::find(objects, name) != objects.end();
  if (pieces.size() > (is_object ? 2 : 1)) throw Error("{} cannot follow {}", quote(pieces.back()), name);

  const std::string_view order = pieces.size() > 1 ? keyword("a ranking modifier", pieces[1], {"fill", "span"}) : name;
  RankPolicy policy{.by = By::object, .level = is_object ? std::optional(level_named(name)) : std::nullopt};
  if (order == "slot") policy.by = By::slot;
  if (order == "node") policy.by = By::node;
  if (order == "fill") policy.by = By::fill;
  if (order == "span") policy.by = By::span;
  return policy;
}

BindPolicy parse_bind_policy(std::string_view text) {
  using To = BindPolicy::To;
  BindPolicy policy;
  const Words pieces = split(text, ":,");
  if (const std::string_view name = binding_head(pieces); !name.empty()) {
    policy.to = name == "none" ? To::none : name == "cpu-list" ? To::cpu_list : To::object;
    if (policy.to == To::object) policy.level = level_named(name);
  }
  for (const std::string_view piece : std::span(pieces).subspan(1)) {
    const std::string_view name =
        keyword("a binding modifier", piece, {"overload-allowed", "no-overload", "if-supported", "ordered"});
    if (name == "overload-allowed" || name == "no-overload") policy.overload = name == "overload-allowed";
    policy.if_supported |= name == "if-supported";
    policy.ordered |= name == "ordered";
  }
  return policy;
}

bool names_old_object(std::string_view bind_to) {
  const std::string_view name = binding_head(split(bind_to, ":,"));
  return name == "socket" || name == "board";
}

}  // namespace halyard::rmaps
