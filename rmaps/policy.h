#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/topology.h"

namespace halyard::rmaps {

/// Logical indexes `first` to `last`, as in "4-7".
struct IndexRange {
  int first = 0;
  int last = 0;

  bool operator==(const IndexRange&) const = default;
};
using IndexList = std::vector<IndexRange>;

/// The value of --map-by.
struct MapPolicy {
  enum class By { unset, slot, node, object, ppr, seq, rankfile, pe_list, dist };

  By by = By::unset;
  /// For `object` and `ppr`.
  Level level = Level::core;
  int ranks_per_object = 0;
  /// -N beside a policy of another kind; 0 if not given.
  int ranks_per_host = 0;
  /// PE=n; 0 if not given.
  int cpus_per_rank = 0;
  bool span = false;
  bool ordered = false;
  bool no_local = false;
  std::optional<bool> oversubscribe;
  /// Whether jobs that this one spawns take over its policy.
  bool inherit = false;
  /// What counts as a CPU: `core` or `hwthread`.
  std::optional<Level> cpu;
  /// The CPUs that the job may use; empty for all.
  IndexList cpu_list;
  std::string file;
  std::vector<std::string> devices;

  bool operator==(const MapPolicy&) const = default;
};

/// The value of --rank-by.
struct RankPolicy {
  enum class By { unset, slot, node, fill, span, object };

  By by = By::unset;
  /// The objects that `fill`, `span` and `object` go over, if not the mapped ones.
  std::optional<Level> level;

  bool operator==(const RankPolicy&) const = default;
};

/// The value of --bind-to.
struct BindPolicy {
  enum class To { unset, none, object, cpu_list };

  To to = To::unset;
  Level level = Level::core;
  std::optional<bool> overload;
  bool if_supported = false;
  bool ordered = false;

  bool operator==(const BindPolicy&) const = default;
};

// Each takes Open MPI's 4.x and 5.x spellings, in any letter case. Empty text leaves everything unset.
MapPolicy parse_map_policy(std::string_view text);
RankPolicy parse_rank_policy(std::string_view text);
BindPolicy parse_bind_policy(std::string_view text);

/// Whether a value of --bind-to names its object by a word that only 4.x has.
bool names_old_object(std::string_view bind_to);

/// Reads "0,2-5".
IndexList parse_index_list(std::string_view text);

/// Reads a number from `least` to `max_ranks`. `what` names it in errors.
int parse_count(std::string_view what, std::string_view text, int least = 1);

/// Reads "mlx5_0,mlx5_1".
std::vector<std::string> parse_device_list(std::string_view text);

}  // namespace halyard::rmaps
