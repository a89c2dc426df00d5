#include "runtime/topology.h"

#include <glob.h>
#include <hwloc.h>

#include <algorithm>
#include <cstdlib>
#include <optional>

#include "runtime/error.h"
#include "runtime/owned.h"
#include "runtime/text_file.h"
#include "runtime/words.h"

namespace halyard {
namespace {

using Hwloc = Owned<hwloc_topology, hwloc_topology_destroy>;

/// Loading hwloc's plugins takes longer than all the rest, and only devices need them.
class WithoutPlugins : Pinned {
 public:
  WithoutPlugins() {
    if (const char* path = std::getenv(variable)) saved_ = path;
    ::setenv(variable, "", 1);
  }
  ~WithoutPlugins() { saved_ ? ::setenv(variable, saved_->c_str(), 1) : ::unsetenv(variable); }

 private:
  static constexpr const char* variable = "HWLOC_PLUGINS_PATH";
  std::optional<std::string> saved_;
};

Hwloc discover(TopologyDetail detail) {
  std::optional<WithoutPlugins> without_plugins;
  if (detail != TopologyDetail::devices) without_plugins.emplace();
  hwloc_topology_t raw = nullptr;
  if (hwloc_topology_init(&raw) != 0) throw system_error("start hwloc");
  Hwloc hwloc(raw);

  // Left to itself, hwloc would pass over a bad file and describe this host.
  const char* file = std::getenv("HWLOC_XMLFILE");
  const bool from_file = file && *file;
  const std::string action = from_file ? format("read the topology in {} (HWLOC_XMLFILE)", file) : "read the topology";
  if (from_file && hwloc_topology_set_xml(raw, file) != 0) throw system_error(action);

  // These add nothing that placement needs to what sysfs tells. The first runs on every CPU in turn, the second reads
  // the list of vendors' names, and the third tries to open X displays.
  for (const char* component : {"x86", "pci", "gl"}) {
    hwloc_topology_set_components(raw, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, component);
  }
  if (detail == TopologyDetail::devices) hwloc_topology_set_io_types_filter(raw, HWLOC_TYPE_FILTER_KEEP_IMPORTANT);
  if (hwloc_topology_load(raw) != 0) throw system_error(action);
  return hwloc;
}

std::vector<hwloc_obj_t> usable_threads(hwloc_topology_t hwloc) {
  const Owned<hwloc_bitmap_s, hwloc_bitmap_free> affinity(hwloc_bitmap_alloc_full());
  if (hwloc_topology_is_thissystem(hwloc) && hwloc_get_cpubind(hwloc, affinity.get(), HWLOC_CPUBIND_THREAD) != 0) {
    throw system_error("read this process's CPU affinity");
  }
  std::vector<hwloc_obj_t> threads;
  for (hwloc_obj_t thread = hwloc_get_obj_by_type(hwloc, HWLOC_OBJ_PU, 0); thread; thread = thread->next_cousin) {
    if (hwloc_bitmap_isset(affinity.get(), thread->os_index)) threads.push_back(thread);
  }
  if (threads.empty()) throw Error("the topology has no CPU that this process may use");
  return threads;
}

/// The first of the nearest NUMA nodes. Others beside or above it are further kinds of memory for the same CPUs.
hwloc_obj_t numa_node_of(hwloc_obj_t object) {
  while (object && object->memory_arity == 0) object = object->parent;
  while (object && object->type != HWLOC_OBJ_NUMANODE) object = object->memory_first_child;
  return object;
}

hwloc_obj_t owner_of(hwloc_topology_t hwloc, hwloc_obj_t thread, Level level) {
  constexpr hwloc_obj_type_t types[] = {HWLOC_OBJ_PU,      HWLOC_OBJ_CORE,     HWLOC_OBJ_L1CACHE, HWLOC_OBJ_L2CACHE,
                                        HWLOC_OBJ_L3CACHE, HWLOC_OBJ_NUMANODE, HWLOC_OBJ_PACKAGE, HWLOC_OBJ_MACHINE};
  if (level == Level::hwthread) return thread;
  if (level == Level::numa) return numa_node_of(thread);
  if (hwloc_obj_t owner = hwloc_get_ancestor_obj_by_type(hwloc, types[static_cast<int>(level)], thread)) return owner;
  return level == Level::core ? thread : nullptr;
}

std::vector<ThreadRange> objects_at(hwloc_topology_t hwloc, const std::vector<hwloc_obj_t>& threads, Level level) {
  std::vector<ThreadRange> objects;
  hwloc_obj_t previous = nullptr;
  bool exists = level >= Level::numa;
  for (int position = 0; position < std::ssize(threads); ++position) {
    hwloc_obj_t owner = owner_of(hwloc, threads[position], level);
    if (objects.empty() || owner != previous) objects.push_back({position, position});
    ++objects.back().end;
    exists |= owner != nullptr;
    previous = owner;
  }
  if (!exists) objects.clear();
  return objects;
}

/// Measures from devices to the usable NUMA nodes.
class Ruler : Pinned {
 public:
  Ruler(hwloc_topology_t hwloc, std::vector<hwloc_obj_t> nodes) : hwloc_(hwloc), nodes_(std::move(nodes)) {
    unsigned wanted = 1;
    hwloc_distances_get_by_type(hwloc, HWLOC_OBJ_NUMANODE, &wanted, &latencies_, HWLOC_DISTANCES_KIND_MEANS_LATENCY, 0);
  }
  ~Ruler() {
    if (latencies_) hwloc_distances_release(hwloc_, latencies_);
  }

  std::vector<std::uint64_t> distances_from(hwloc_obj_t device) const {
    hwloc_obj_t home = hwloc_get_non_io_ancestor_obj(hwloc_, device);
    std::vector<std::uint64_t> distances;
    distances.reserve(nodes_.size());
    for (hwloc_obj_t node : nodes_) distances.push_back(node ? distance(home, node) : UINT64_MAX);
    return distances;
  }

 private:
  std::uint64_t distance(hwloc_obj_t home, hwloc_obj_t node) const {
    if (hwloc_bitmap_intersects(home->nodeset, node->nodeset)) return 0;
    hwloc_obj_t start = hwloc_get_numanode_obj_by_os_index(hwloc_, hwloc_bitmap_first(home->nodeset));
    hwloc_uint64_t there = 0;
    hwloc_uint64_t back = 0;
    if (latencies_ && start && hwloc_distances_obj_pair_values(latencies_, start, node, &there, &back) == 0)
      return there;
    // Where the firmware gives no latencies, the further up the tree the two meet, the further apart they are.
    int steps = 0;
    for (hwloc_obj_t above = home; above && !hwloc_bitmap_intersects(above->nodeset, node->nodeset); ++steps) {
      above = above->parent;
    }
    return steps;
  }

  hwloc_topology_t hwloc_;
  std::vector<hwloc_obj_t> nodes_;
  hwloc_distances_s* latencies_ = nullptr;
};

Device::Kind kind_of(hwloc_obj_t device) {
  if (device->attr->osdev.type == HWLOC_OBJ_OSDEV_OPENFABRICS) return Device::Kind::rdma;
  return device->attr->osdev.type == HWLOC_OBJ_OSDEV_NETWORK ? Device::Kind::network : Device::Kind::other;
}

/// Software RDMA devices are on no bus, so hwloc leaves them out. Each is where its NIC is.
void add_software_rdma(std::vector<Device>& devices) {
  glob_t found{};
  const Owned<glob_t, globfree> release(&found);
  ::glob("/sys/class/infiniband/*/parent", 0, nullptr, &found);
  for (const char* path : std::span(found.gl_pathv, found.gl_pathc)) {
    const std::string name(split(path, "/").end()[-2]);
    const std::string parent(trim(read_text_file("file", path)));
    const auto nic = std::ranges::find(devices, parent, &Device::name);
    if (nic == devices.end() || std::ranges::find(devices, name, &Device::name) != devices.end()) continue;
    devices.push_back({name, Device::Kind::rdma, nic->distances});
  }
}

std::vector<Device> find_devices(hwloc_topology_t hwloc, std::vector<hwloc_obj_t> nodes) {
  const Ruler ruler(hwloc, std::move(nodes));
  std::vector<Device> devices;
  for (hwloc_obj_t device = hwloc_get_next_osdev(hwloc, nullptr); device; device = device->next_cousin) {
    if (device->name) devices.push_back({device->name, kind_of(device), ruler.distances_from(device)});
  }
  if (hwloc_topology_is_thissystem(hwloc)) add_software_rdma(devices);
  std::ranges::sort(devices, {}, &Device::name);
  return devices;
}

}  // namespace

Topology load_topology(TopologyDetail detail) {
  const Hwloc hwloc = discover(detail);
  const std::vector<hwloc_obj_t> threads = usable_threads(hwloc.get());
  Topology topology;
  for (hwloc_obj_t thread : threads) topology.threads.push_back(static_cast<int>(thread->os_index));
  for (std::size_t level = 0; level < topology.levels.size(); ++level) {
    topology.levels[level] = objects_at(hwloc.get(), threads, static_cast<Level>(level));
  }
  if (detail == TopologyDetail::devices) {
    std::vector<hwloc_obj_t> nodes;
    for (const ThreadRange node : topology.objects(Level::numa)) nodes.push_back(numa_node_of(threads[node.first]));
    topology.devices = find_devices(hwloc.get(), std::move(nodes));
  }
  return topology;
}

}  // namespace halyard
