#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace halyard {

enum class Level { hwthread, core, l1cache, l2cache, l3cache, numa, package, machine };
inline constexpr std::array<std::string_view, 8> level_names = {"hwthread", "core", "l1cache", "l2cache",
                                                                "l3cache",  "numa", "package", "node"};
constexpr std::string_view name_of(Level level) { return level_names[static_cast<int>(level)]; }

/// Positions `first` to `end - 1` in `Topology::threads`.
struct ThreadRange {
  int first = 0;
  int end = 0;

  int size() const { return end - first; }
  bool contains(ThreadRange other) const { return first <= other.first && other.end <= end; }
};

struct Device {
  enum class Kind { rdma, network, other };

  std::string name;
  Kind kind = Kind::other;
  /// How far each of `Topology::objects(Level::numa)` is. Only the order of the numbers has meaning.
  std::vector<std::uint64_t> distances;
};

/// The part of one host that a job may use, as plain data.
struct Topology {
  /// The kernel's number for each hardware thread, in hwloc's logical order, which keeps each object's together.
  std::vector<int> threads;
  /// By `Level`, in order and disjoint. Only a cache level can be empty.
  std::array<std::vector<ThreadRange>, level_names.size()> levels;
  std::vector<Device> devices;

  std::span<const ThreadRange> objects(Level level) const { return levels[static_cast<int>(level)]; }
};

/// Finding devices as well as CPUs takes several times as long.
enum class TopologyDetail { cpus, devices };

/// This host, inside the inherited affinity; or what HWLOC_XMLFILE or HWLOC_SYNTHETIC describes, whole. It changes the
/// environment for a moment, so call it before starting threads.
Topology load_topology(TopologyDetail detail);

/// mpirun sets this variable for a rank that was placed near a device, for the transports to prefer that device.
inline constexpr const char* near_device_variable = "HALYARD_NEAR_DEVICE";

}  // namespace halyard
