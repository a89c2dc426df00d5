#include <algorithm>

#include "runtime/param/settings.h"
#include "runtime/param/value.h"
#include "runtime/text.h"
#include "runtime/words.h"

namespace halyard {
namespace {

/// Frameworks and components of Open MPI that job scripts often steer, and that Halyard does not have.
constexpr std::string_view foreign_parts[] = {
    "accelerator", "btl_ofi",  "btl_openib", "btl_smcuda",  "btl_tcp", "btl_uct", "btl_usnic", "coll",
    "coll_adapt",  "coll_han", "coll_hcoll", "coll_ucc",    "fbtl",    "fcoll",   "fs",        "io",
    "mpool",       "mtl",      "oob",        "opal_common", "osc",     "pml",     "pml_cm",    "pml_ob1",
    "pml_ucx",     "rcache",   "routed",     "sharedfp",    "shmem",   "spml"};

/// Takes a name that no parameter has. It is foreign if it selects among a part's components, or belongs to a part
/// of which no parameter is linked in; otherwise it is more likely a slip.
bool is_foreign(std::string_view name) {
  return std::ranges::any_of(foreign_parts, [&](std::string_view part) {
    const std::string prefix = std::string(part) + "_";
    const auto is_in_part = [&](const Parameter* known) { return known->name().starts_with(prefix); };
    return name == part || (name.starts_with(prefix) && std::ranges::none_of(all_parameters(), is_in_part));
  });
}

/// Leaving out what is not there, or asking for the one matching engine that is, needs no word.
bool holds_anyway(const Setting& setting) {
  return setting.value.starts_with('^') || (setting.name == "pml" && setting.value == "ob1");
}

std::string_view nearest_name(std::string_view name) {
  std::vector<std::string_view> names;
  for (const Parameter* parameter : all_parameters()) {
    names.push_back(parameter->name());
    names.insert(names.end(), parameter->description().synonyms.begin(), parameter->description().synonyms.end());
  }
  std::ranges::sort(names);
  return nearest(name, names);
}

}  // namespace

std::vector<std::string> check_settings() {
  load_parameters();
  std::vector<std::string> warnings;
  for (const Setting& setting : explicit_settings()) {
    if (find_parameter(setting.name)) continue;
    const std::string where = setting.origin.place.empty() ? "" : format(" ({})", setting.origin.place);
    if (!is_foreign(setting.name)) {
      warnings.push_back(format("unknown parameter {}{} has no effect; the nearest known one is {}", setting.name,
                                where, nearest_name(setting.name)));
    } else if (!holds_anyway(setting)) {
      warnings.push_back(format("parameter {}{} has no effect: it steers a part of Open MPI that Halyard does not have",
                                setting.name, where));
    }
  }
  return warnings;
}

}  // namespace halyard
