#include <algorithm>

#include "rmaps/job.h"
#include "runtime/words.h"

namespace halyard::rmaps {
namespace {

using By = MapPolicy::By;
using Bind = Rules::Bind;
using Ranges = std::span<const CpuRange>;

/// Hands out one host's CPUs, `width` at a time.
class CpuPool {
 public:
  CpuPool(int cpus, int width) : busy_(cpus), width_(width) {}

  void set_width(int width) { width_ = width; }

  /// What the last successful call took.
  std::span<const int> taken() const { return taken_; }

  /// Takes the first free CPUs of the ranges, if there are enough.
  bool try_take(Ranges ranges) {
    taken_.clear();
    for (const CpuRange range : ranges) {
      for (int cpu = range.first; cpu < range.end && taken_.size() < width_; ++cpu) {
        if (!busy_[cpu]) taken_.push_back(cpu);
      }
    }
    if (taken_.size() < width_) return false;
    for (const int cpu : taken_) busy_[cpu] = true;
    return true;
  }

  /// Once the ranges are used up they are handed out again. Ranges too small for one rank are given whole.
  void take(Ranges ranges) {
    if (try_take(ranges)) return;
    for (const CpuRange range : ranges) std::fill(busy_.begin() + range.first, busy_.begin() + range.end, false);
    try_take(ranges);
  }

  /// From the first range, going round from `start`, that has room. Returns which, or nothing if none has.
  std::optional<std::size_t> try_take_within_one(Ranges ranges, std::size_t start = 0) {
    for (std::size_t step = 0; step < ranges.size(); ++step) {
      const std::size_t index = (start + step) % ranges.size();
      if (try_take(ranges.subspan(index, 1))) return index;
    }
    return std::nullopt;
  }

  void free_all() { std::ranges::fill(busy_, false); }

 private:
  std::vector<char> busy_;
  std::size_t width_;
  std::vector<int> taken_;
};

std::vector<const Device*> chosen_devices(const Topology& topology, const std::vector<std::string>& names) {
  std::vector<const Device*> chosen;
  const auto no_such = [&](const std::string& what) {
    std::vector<std::string> known;
    for (const Device& device : topology.devices) known.push_back(device.name);
    return Error("it has no {}", what).note("its devices: {}", known.empty() ? "none" : join(known));
  };
  if (names.front() == "auto") {
    for (const Device::Kind kind : {Device::Kind::rdma, Device::Kind::network}) {
      for (const Device& device : topology.devices) {
        if (device.kind == kind) chosen.push_back(&device);
      }
      if (!chosen.empty()) return chosen;
    }
    throw no_such("RDMA device or NIC for \"auto\" to choose");
  }
  for (const std::string& name : names) {
    const auto found = std::ranges::find(topology.devices, name, &Device::name);
    if (found == topology.devices.end()) throw no_such("device " + quote(name));
    chosen.push_back(&*found);
  }
  return chosen;
}

/// How one host's ranks are bound, which depends on how many they are.
struct HostBinding {
  Bind bind;
  /// The most CPUs that a rank takes.
  int width;
};

/// Two levels may well have the same CPUs, as packages and NUMA nodes often do.
void check_binding_level(const Topology& topology, const Rules& rules) {
  const Level mapped = rules.map.level;
  if (!rules.maps_to_objects() || rules.bind != Bind::object || rules.bind_level <= mapped) return;
  if (topology.objects(rules.bind_level).size() >= topology.objects(mapped).size()) return;
  throw Error("cannot bind to {0}, which is larger than the {1} that each rank is mapped to", name_of(rules.bind_level),
              name_of(mapped))
      .note("use --map-by {0}, or --map-by slot to fill one {0} after another", name_of(rules.bind_level));
}

HostBinding binding_on(const Job& job, const Machine& machine, int host) {
  const Rules& rules = job.rules;
  const Request& request = job.request;
  const int ranks = static_cast<int>(job.seats[host].size());
  const HostBinding unbound{Bind::none, 1};
  // A team of threads gets its CPUs or the whole host. A local job that leaves room for others is free to move too.
  if (rules.teams) {
    const auto threads = [&](const Seat& seat) { return request.apps[seat.app].threads; };
    if (job.team_cpus[host] > machine.cpu_count()) return unbound;
    return {Bind::cpus, threads(std::ranges::max(job.seats[host], {}, threads))};
  }
  if (!request.has_policy && !request.has_host_list && ranks < machine.cpu_count()) return unbound;
  const bool has_level = !machine.topology().objects(rules.bind_level).empty();
  if (!has_level && request.bind.if_supported) return unbound;
  if (has_level && !request.may_bind_wider) check_binding_level(machine.topology(), rules);

  const int room = ranks_that_fit(machine, rules);
  if (ranks <= room || (rules.overload && room > 0)) return {rules.bind, rules.width};
  if (!rules.must_fit && !rules.overload) return unbound;
  throw Error("{} of {} each do not fit: mapped as asked, there is room for {}", plural(ranks, "rank"),
              plural(rules.width, name_of(rules.cpu)), room)
      .note("the job may use {} there", plural(machine.cpu_count(), name_of(rules.cpu)))
      .note("ask for fewer ranks or CPUs, or let ranks share with --bind-to {}:overload-allowed",
            name_of(rules.bind_level));
}

class Seater {
 public:
  Seater(Job& job, int host)
      : job_(job),
        rules_(job.rules),
        machine_(job.machine(host)),
        seats_(job.seats[host]),
        binding_(binding_on(job, machine_, host)),
        pool_(machine_.cpu_count(), binding_.width) {}

  void run() {
    const bool team_of_threads = binding_.width > rules_.width;
    if (rules_.map.by == By::dist) {
      near_devices();
    } else if (binding_.bind == Bind::numa_share) {
      on_shares_of_numa_nodes();
    } else if (rules_.map.by == By::ppr && rules_.map.level != Level::machine) {
      so_many_per_object();
    } else if (rules_.map.by == By::object && !team_of_threads) {
      round_the_objects();
    } else {
      const Ranges order = rules_.map.ordered ? machine_.listed_cpus() : machine_.objects(Level::package);
      for (Seat& seat : seats_) on_first_free(seat, order);
    }
  }

 private:
  int size() const { return static_cast<int>(seats_.size()); }

  /// Ranks stay inside one range each if that leaves room for all of them.
  void on_first_free(Seat& seat, Ranges order) {
    if (rules_.teams && binding_.bind == Bind::cpus) pool_.set_width(job_.request.apps[seat.app].threads);
    const bool keep_whole = ranks_within(order, binding_.width) >= size();
    if (!keep_whole || !pool_.try_take_within_one(order)) pool_.take(order);
    settle(seat);
  }

  void round_the_objects() {
    const Ranges objects = machine_.objects(rules_.map.level);
    std::size_t next = 0;
    for (int i = 0; i < size(); ++i) {
      if (i > 0 && seats_[i].app != seats_[i - 1].app) next = 0;
      std::optional<std::size_t> found = pool_.try_take_within_one(objects, next);
      if (!found) {
        pool_.free_all();
        found = pool_.try_take_within_one(objects, next);
      }
      next = found.value() + 1;
      settle(seats_[i]);
    }
  }

  void so_many_per_object() {
    const Ranges objects = machine_.objects(rules_.map.level);
    for (int i = 0; i < size(); ++i) {
      pool_.take(objects.subspan(i / rules_.map.ranks_per_object, 1));
      settle(seats_[i]);
    }
  }

  /// Fewer ranks than NUMA nodes get several each. More are spread as the CPUs are.
  void on_shares_of_numa_nodes() {
    const Ranges nodes = machine_.objects(Level::numa);
    const std::size_t ranks = seats_.size();
    for (std::size_t i = 0; i < ranks; ++i) {
      CpuRange share = nodes[machine_.object_of(Level::numa, static_cast<int>(i * machine_.cpu_count() / ranks))];
      if (ranks <= nodes.size())
        share = {nodes[i * nodes.size() / ranks].first, nodes[(i + 1) * nodes.size() / ranks - 1].end};
      seats_[i].binding = machine_.bind_to(share);
      seats_[i].object = machine_.object_of(rules_.rank_level, share.first);
    }
  }

  /// Each device gets a block of ranks. The blocks take turns, so that none spills onto CPUs nearest another's device
  /// before that one is served.
  void near_devices() {
    struct Block {
      int next;
      int device;
      std::vector<CpuRange> nodes;
    };
    const std::vector<const Device*> devices = chosen_devices(machine_.topology(), rules_.map.devices);
    const int count = static_cast<int>(devices.size());
    std::vector<Block> blocks;
    for (int i = 0, first = 0; i < count; ++i) {
      const int end = first + size() / count + (i < size() % count);
      blocks.push_back({std::exchange(first, end), device_index(*devices[i]), machine_.numa_nodes_near(*devices[i])});
    }
    for (int turn = 0; turn < size(); ++turn) {
      Block& block = blocks[turn % count];
      Seat& seat = seats_[block.next++];
      seat.device = block.device;
      on_first_free(seat, block.nodes);
    }
  }

  int device_index(const Device& device) {
    std::vector<std::string>& names = job_.placement.devices;
    const int index = static_cast<int>(std::ranges::find(names, device.name) - names.begin());
    if (index == std::ssize(names)) names.push_back(device.name);
    return index;
  }

  /// Binds the seat that the last CPUs were taken for.
  void settle(Seat& seat) {
    const int cpu = pool_.taken().front();
    seat.object = machine_.object_of(rules_.rank_level, cpu);
    if (binding_.bind == Bind::cpus) {
      seat.binding = machine_.bind_to(pool_.taken());
    } else if (binding_.bind == Bind::object) {
      seat.binding = machine_.bind_to(machine_.objects(rules_.bind_level)[machine_.object_of(rules_.bind_level, cpu)]);
    } else if (!rules_.map.cpu_list.empty()) {
      seat.binding = machine_.bind_to(CpuRange{0, machine_.cpu_count()});
    }
  }

  Job& job_;
  const Rules& rules_;
  Machine& machine_;
  std::vector<Seat>& seats_;
  HostBinding binding_;
  CpuPool pool_;
};

/// Whether ranks are alike wherever on the host they sit.
bool seats_are_alike(const Rules& rules) {
  const bool on_cpus = rules.map.by != By::object || rules.map.level <= Level::core;
  return rules.bind == Bind::none && !rules.teams && on_cpus && rules.map.cpu_list.empty() &&
         rules.map.by != By::dist && rules.rank_by != RankPolicy::By::span;
}

}  // namespace

int ranks_within(std::span<const CpuRange> objects, int width) {
  int ranks = 0;
  for (const CpuRange object : objects) ranks += object.size() / width;
  return ranks;
}

int ranks_that_fit(const Machine& machine, const Rules& rules) {
  const int width = rules.width;
  if (!rules.maps_to_objects()) return machine.cpu_count() / width;
  if (rules.map.by == By::object) return ranks_within(machine.objects(rules.map.level), width);
  int ranks = 0;
  for (const CpuRange object : machine.objects(rules.map.level)) {
    ranks += std::min(object.size() / width, rules.map.ranks_per_object);
    if (object.size() / width < rules.map.ranks_per_object) break;
  }
  return ranks;
}

void seat_on_host(Job& job, int host) {
  if (!job.seats[host].empty() && !seats_are_alike(job.rules)) Seater(job, host).run();
}

}  // namespace halyard::rmaps
