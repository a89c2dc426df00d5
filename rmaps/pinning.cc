#include <algorithm>

#include "rmaps/job.h"

namespace halyard::rmaps {
namespace {

std::vector<ThreadRange> objects_inside(const Topology& topology, Level level, ThreadRange outer) {
  std::vector<ThreadRange> inside;
  for (const ThreadRange object : topology.objects(level)) {
    if (outer.contains(object)) inside.push_back(object);
  }
  return inside;
}

/// Positions in `Topology::threads`, ascending.
std::vector<int> chosen_threads(const Topology& topology, const std::vector<CpuChoice>& choices, Level cpu_level) {
  std::vector<int> threads;
  for (const CpuChoice& choice : choices) {
    const Level scope = choice.packages ? Level::package : Level::machine;
    const Level unit = choice.threads.empty() ? cpu_level : Level::core;
    for (const ThreadRange outer :
         pick(topology.objects(scope), choice.packages.value_or(IndexList{}), scope, "the host")) {
      const char* owner = choice.packages ? "that package" : "the host";
      for (const ThreadRange cpu : pick(objects_inside(topology, unit, outer), choice.cpus, unit, owner)) {
        const std::vector<ThreadRange> all = objects_inside(topology, Level::hwthread, cpu);
        for (const ThreadRange thread : pick(all, choice.threads, Level::hwthread, "that core"))
          threads.push_back(thread.first);
      }
    }
  }
  std::ranges::sort(threads);
  threads.erase(std::unique(threads.begin(), threads.end()), threads.end());
  return threads;
}

class Pinner {
 public:
  explicit Pinner(Job& job) : job_(job), hosts_(job.seats.size()) {}

  void pin(int rank, const Pin& pin) {
    Machine& machine = job_.machine(pin.host);
    const auto [entry, is_new] = resolved_.try_emplace({&machine, pin.cpus});
    Resolved& cpus = entry->second;
    if (is_new) {
      cpus.threads = chosen_threads(machine.topology(), job_.request.cpu_choices[pin.cpus], job_.rules.cpu);
      cpus.binding = machine.bind_to_threads(cpus.threads);
    }
    HostState& host = hosts_[pin.host];
    job_.seats[pin.host][host.seated++].binding = cpus.binding;
    if (job_.rules.overload || job_.rules.map.oversubscribe.value_or(false)) return;

    host.owners.resize(machine.topology().threads.size(), nobody);
    for (const int thread : cpus.threads) {
      if (const int owner = std::exchange(host.owners[thread], rank); owner != nobody) {
        throw Error("rank {} shares CPUs with rank {}, on line {}", rank, owner, job_.request.pins[owner].line)
            .note("to allow that, add --bind-to core:overload-allowed");
      }
    }
  }

 private:
  static constexpr int nobody = -1;
  struct Resolved {
    std::vector<int> threads;
    int binding = 0;
  };
  struct HostState {
    int seated = 0;
    /// The rank on each hardware thread.
    std::vector<int> owners;
  };

  Job& job_;
  std::vector<HostState> hosts_;
  std::map<std::pair<const Machine*, int>, Resolved> resolved_;
};

}  // namespace

void seat_as_pinned(Job& job) {
  if (job.rules.bind == Rules::Bind::none) return;
  Pinner pinner(job);
  int rank = 0;
  for (const std::vector<int>& sequence : job.sequences) {
    for (const int host : sequence) {
      const Pin& pin = job.request.pins[rank];
      try {
        job.on_host(host, [&] { pinner.pin(rank++, pin); });
      } catch (const Error& error) {
        throw Error("rankfile {}:{}: {}", job.request.map.file, pin.line, error.what());
      }
    }
  }
}

}  // namespace halyard::rmaps
