#pragma once

#include <map>
#include <span>
#include <vector>

#include "rmaps/placement.h"
#include "rmaps/rules.h"

namespace halyard::rmaps {

/// Some of a `Machine`'s CPUs, `first` to `end - 1`.
struct CpuRange {
  int first = 0;
  int end = 0;

  int size() const { return end - first; }
};

/// A topology as one job sees it: a row of the CPUs that the job may use, and the objects that they fall into. Hosts
/// with the same topology share one, and with it their bindings.
class Machine {
 public:
  /// New bindings are appended to `bindings`.
  Machine(const Topology& topology, const Rules& rules, std::vector<Binding>& bindings);

  const Topology& topology() const { return topology_; }
  int cpu_count() const { return static_cast<int>(cpus_.size()); }
  ThreadRange threads_of(int cpu) const { return cpus_[cpu]; }

  /// The objects that hold any of the CPUs. Throws if the topology has no such level.
  std::span<const CpuRange> objects(Level level) const;
  /// Which of `objects(level)` holds the CPU.
  int object_of(Level level, int cpu) const;
  /// Each CPU alone, in the order of the job's list.
  std::span<const CpuRange> listed_cpus() const { return listed_; }
  /// The NUMA nodes, nearest first.
  std::vector<CpuRange> numa_nodes_near(const Device& device) const;

  // Each of these returns an index into the bindings.
  int bind_to(CpuRange cpus);
  int bind_to(std::span<const int> cpus);
  /// Takes positions in `Topology::threads`, ascending.
  int bind_to_threads(const std::vector<int>& threads);

 private:
  const Topology& topology_;
  std::vector<Binding>& bindings_;
  std::vector<ThreadRange> cpus_;
  std::vector<CpuRange> listed_;
  std::array<std::vector<CpuRange>, level_names.size()> levels_;
  std::map<std::pair<int, int>, int> binding_of_range_;
  std::map<std::vector<int>, int> binding_of_threads_;
};

/// The objects that a list names, in its order and each once; all of them if it is empty. Throws if there are too few.
std::vector<ThreadRange> pick(std::span<const ThreadRange> objects, const IndexList& list, Level level,
                              std::string_view owner);

}  // namespace halyard::rmaps
