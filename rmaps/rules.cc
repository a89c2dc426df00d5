#include "rmaps/rules.h"

#include <algorithm>

#include "runtime/error.h"
#include "runtime/words.h"

namespace halyard::rmaps {
namespace {

using By = MapPolicy::By;
using To = BindPolicy::To;
using RankBy = RankPolicy::By;

Level cpu_level(const Request& request) {
  const BindPolicy& bind = request.bind;
  if (bind.to == To::object && (bind.level == Level::hwthread || request.map.cpus_per_rank > 1)) return bind.level;
  return request.map.level == Level::hwthread ? Level::hwthread : request.map.cpu.value_or(Level::core);
}

std::string mapping_text(const MapPolicy& map) {
  switch (map.by) {
    case By::object:
      return std::string(name_of(map.level));
    case By::ppr:
      return format("ppr:{}:{}", map.ranks_per_object, name_of(map.level));
    case By::dist:
      return "distance from " + join(map.devices, ",");
    case By::rankfile:
      return "rankfile " + map.file;
    case By::pe_list:
      return map.ordered ? "pe-list:ordered" : "pe-list";
    case By::seq:
      return "seq";
    default:
      return map.by == By::node ? "node" : "slot";
  }
}

}  // namespace

Rules::Rules(const Request& request)
    : map(request.map),
      rank_by(request.rank.by),
      rank_level(Level::machine),
      cpu(cpu_level(request)),
      width(std::max(map.cpus_per_rank, 1)),
      bind_level(cpu),
      overload(request.bind.overload.value_or(false)),
      oversubscribe(map.oversubscribe.value_or(!request.slots_are_strict)),
      teams(!request.has_policy && std::ranges::any_of(request.apps, [](const App& app) { return app.threads > 1; })) {
  choose_mapping(request);
  choose_binding(request);
  choose_ranking(request.rank);
}

void Rules::choose_mapping(const Request& request) {
  const BindPolicy& wanted = request.bind;
  if (map.by == By::unset && !map.cpu_list.empty() && (wanted.to != To::object || map.ordered)) map.by = By::pe_list;
  if (map.by == By::unset) {
    map.by = By::object;
    map.level = wanted.to == To::object ? wanted.level : cpu;
  }
  // Several CPUs cannot come from one, so such a mapping means one rank after another.
  if (map.by == By::object && map.level <= cpu && width > 1) map.by = By::slot;
}

void Rules::choose_binding(const Request& request) {
  const BindPolicy& wanted = request.bind;
  const bool names_cpus = map.by == By::rankfile || map.ordered || width > 1;
  const bool whole_list = map.by == By::pe_list || wanted.to == To::cpu_list;
  const bool asks_for_any = names_cpus || whole_list || map.cpus_per_rank != 0 || wanted.to != To::unset ||
                            wanted.overload.has_value() || map.by == By::dist;
  if (wanted.to == To::none || (map.oversubscribe.value_or(false) && !asks_for_any)) {
    bind = Bind::none;
  } else if (names_cpus || whole_list) {
    bind = names_cpus ? Bind::cpus : Bind::none;
    must_fit = names_cpus || !oversubscribe;
  } else if (wanted.to == To::object) {
    bind_level = wanted.level;
    must_fit = true;
  } else if (map.cpus_per_rank == 1) {
    must_fit = true;
  } else if (maps_to_objects() && (map.by == By::object || map.level != Level::machine)) {
    bind_level = map.level;
  } else {
    // As in Open MPI, a sequence that gives its own length is bound like a job of two.
    binding_follows_size_ = map.by != By::seq || request.apps.front().count != 0;
  }
  if (wanted.overload == false && bind != Bind::none) must_fit = true;
  if (overload || wanted.if_supported) must_fit = false;
}

void Rules::choose_ranking(const RankPolicy& rank) {
  if (map.by == By::seq || map.by == By::rankfile) {
    rank_by = RankBy::unset;
    return;
  }
  if (rank_by == RankBy::unset) {
    rank_by = map.by == By::node ? RankBy::node : RankBy::slot;
    if (maps_to_objects() && map.span) rank_by = RankBy::span;
    if (map.by == By::object && !map.span) rank_by = RankBy::fill;
  }
  if (rank_by == RankBy::slot || rank_by == RankBy::node) return;
  const bool has_objects = map.by == By::object || (map.by == By::ppr && map.level != Level::machine);
  if (rank.by != RankBy::unset && !rank.level && !has_objects && map.by != By::dist) {
    throw Error("--rank-by fill and span go over the mapped objects, and mapping by {} has none", mapping_text(map))
        .note("use --rank-by slot or node, or map by an object such as core or package");
  }
  rank_level = rank.level.value_or(map.by == By::dist ? Level::numa : map.level);
}

void Rules::set_job_size(int ranks) {
  if (!binding_follows_size_ || ranks <= 2) return;
  bind = map.by == By::ppr ? Bind::numa_share : Bind::object;
  bind_level = Level::numa;
}

std::string Rules::text() const {
  constexpr const char* rankings[] = {"file", "slot", "node", "fill", "span"};
  const std::string_view ranking =
      rank_by == RankBy::object ? name_of(rank_level) : rankings[static_cast<int>(rank_by)];
  std::string binding(name_of(bind_level));
  if (bind == Bind::none) binding = map.cpu_list.empty() ? "none" : "the list of CPUs";
  if (bind == Bind::cpus) binding = map.by == By::rankfile ? "the file's CPUs" : plural(width, name_of(cpu));
  if (teams) binding = format("a {} for each of OMP_NUM_THREADS where they fit", name_of(cpu));
  return format("map by {}{}, rank by {}, bind to {}", mapping_text(map), map.span ? ":span" : "", ranking, binding);
}

}  // namespace halyard::rmaps
