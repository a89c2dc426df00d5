#include "rmaps/machine.h"

#include <algorithm>
#include <numeric>

#include "rmaps/display.h"
#include "runtime/error.h"
#include "runtime/words.h"

namespace halyard::rmaps {
namespace {

int holder_of(std::span<const ThreadRange> objects, int thread) {
  return static_cast<int>(std::ranges::upper_bound(objects, thread, {}, &ThreadRange::end) - objects.begin());
}

}  // namespace

std::vector<ThreadRange> pick(std::span<const ThreadRange> objects, const IndexList& list, Level level,
                              std::string_view owner) {
  if (list.empty()) return {objects.begin(), objects.end()};
  std::vector<ThreadRange> picked;
  std::vector<bool> seen(objects.size());
  for (const IndexRange range : list) {
    if (range.last >= std::ssize(objects)) {
      throw Error("there is no {} {}: {} has {} that the job may use, counted from 0", name_of(level), range.last,
                  owner, plural(std::ssize(objects), name_of(level)));
    }
    for (int index = range.first; index <= range.last; ++index) {
      if (!seen[index]) picked.push_back(objects[index]);
      seen[index] = true;
    }
  }
  return picked;
}

Machine::Machine(const Topology& topology, const Rules& rules, std::vector<Binding>& bindings)
    : topology_(topology), bindings_(bindings) {
  const std::vector<ThreadRange> listed = pick(topology.objects(rules.cpu), rules.map.cpu_list, rules.cpu, "the host");
  cpus_ = listed;
  std::ranges::sort(cpus_, {}, &ThreadRange::first);
  for (const ThreadRange cpu : listed) {
    const int index = holder_of(cpus_, cpu.first);
    listed_.push_back({index, index + 1});
  }
  for (std::size_t level = 0; level < levels_.size(); ++level) {
    if (topology.levels[level].empty()) continue;
    int previous = -1;
    for (int cpu = 0; cpu < cpu_count(); ++cpu) {
      const int holder = holder_of(topology.levels[level], cpus_[cpu].first);
      if (std::exchange(previous, holder) != holder) levels_[level].push_back({cpu, cpu});
      ++levels_[level].back().end;
    }
  }
}

std::span<const CpuRange> Machine::objects(Level level) const {
  const std::vector<CpuRange>& found = levels_[static_cast<int>(level)];
  if (found.empty()) throw Error("its topology has no {}", name_of(level)).note("lstopo shows what it has");
  return found;
}

int Machine::object_of(Level level, int cpu) const {
  const std::span<const CpuRange> all = objects(level);
  return static_cast<int>(std::ranges::upper_bound(all, cpu, {}, &CpuRange::end) - all.begin());
}

std::vector<CpuRange> Machine::numa_nodes_near(const Device& device) const {
  std::vector<CpuRange> nodes = levels_[static_cast<int>(Level::numa)];
  std::ranges::stable_sort(nodes, {}, [&](CpuRange node) {
    return device.distances[holder_of(topology_.objects(Level::numa), cpus_[node.first].first)];
  });
  return nodes;
}

int Machine::bind_to(CpuRange cpus) {
  const auto [entry, is_new] = binding_of_range_.try_emplace({cpus.first, cpus.end});
  if (is_new) {
    std::vector<int> each(cpus.size());
    std::iota(each.begin(), each.end(), cpus.first);
    entry->second = bind_to(each);
  }
  return entry->second;
}

int Machine::bind_to(std::span<const int> cpus) {
  std::vector<int> threads;
  for (const int cpu : cpus) {
    for (int thread = cpus_[cpu].first; thread < cpus_[cpu].end; ++thread) threads.push_back(thread);
  }
  std::ranges::sort(threads);
  return bind_to_threads(threads);
}

int Machine::bind_to_threads(const std::vector<int>& threads) {
  const auto [entry, is_new] = binding_of_threads_.try_emplace(threads, bindings_.size());
  if (is_new) bindings_.push_back(describe_binding(topology_, threads));
  return entry->second;
}

}  // namespace halyard::rmaps
