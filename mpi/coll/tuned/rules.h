#pragma once

// Rules files, whose formats docs/tuning-collectives.md describes. Nothing here needs MPI to be running.

#include <string>
#include <vector>

#include "mpi/coll/tuned/catalogue.h"
#include "mpi/coll/tuned/comm_tuning.h"
#include "runtime/function_ref.h"

namespace halyard::mpi::coll::tuned {

/// Both ends are in it.
struct Interval {
  static constexpr std::int64_t unbounded = INT64_MAX;

  std::int64_t min = 0;
  std::int64_t max = unbounded;

  bool contains(std::int64_t value) const { return value >= min && value <= max; }
};

struct Rule {
  Interval bytes;
  Method method;
};

enum class Distribution { any, one_per_node, single_node };
inline constexpr std::string_view distribution_names[] = {"any", "one-per-node", "single-node"};

/// The rules for some communicators.
struct RuleBlock {
  Interval ranks;
  Distribution distribution = Distribution::any;
  std::vector<Rule> rules = {};
};

class Rules {
 public:
  std::vector<RuleBlock>& operator[](Collective collective) { return blocks_[static_cast<std::size_t>(collective)]; }
  const std::vector<RuleBlock>& operator[](Collective collective) const {
    return blocks_[static_cast<std::size_t>(collective)];
  }

  /// The first matching rule of the first matching block; algorithm 0 if there is none.
  Method find(Collective collective, int ranks, std::int64_t bytes, FunctionRef<Spread()> spread) const;

 private:
  std::array<std::vector<RuleBlock>, collective_count> blocks_;
};

/// In any of the formats. Throws an `Error` that names the line.
Rules read_rules(const std::string& path);

/// The text of a rules file that `read_rules` reads back alike.
std::string to_json(const Rules& rules);

/// What the rules select, for people to read.
std::string describe(const Rules& rules);

}  // namespace halyard::mpi::coll::tuned
