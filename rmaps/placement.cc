#include "rmaps/placement.h"

#include <algorithm>

#include "rmaps/job.h"

namespace halyard::rmaps {

Job::Job(const Request& request, TopologyOf topology_of)
    : request(request),
      rules(request),
      seats(request.hosts.size()),
      team_cpus(request.hosts.size()),
      topology_of_(topology_of),
      machine_of_host_(request.hosts.size()) {
  placement.hosts = request.hosts;
  placement.use.resize(request.hosts.size());
  placement.bindings.emplace_back();
  placement.devices.emplace_back();
}

Machine& Job::machine(int host) {
  Machine*& machine = machine_of_host_[host];
  if (machine) return *machine;
  const Topology& topology = topology_of_(request.hosts[host]);
  machine = &machines_.try_emplace(&topology, topology, rules, placement.bindings).first->second;
  placement.use[host].cpus = machine->cpu_count();
  placement.use[host].threads = static_cast<int>(topology.threads.size());
  Host& described = placement.hosts[host];
  if (described.slots == Host::one_per_cpu) {
    described.slots = std::max(static_cast<int>(topology.objects(request.slot_unit).size()), described.min_slots);
  }
  return *machine;
}

Placement place(const Request& request, TopologyOf topology_of) {
  Job job(request, topology_of);
  deal_to_hosts(job);
  if (job.rules.map.by == MapPolicy::By::rankfile) {
    seat_as_pinned(job);
  } else {
    for (int host = 0; host < std::ssize(request.hosts); ++host) job.on_host(host, [&] { seat_on_host(job, host); });
  }
  number_ranks(job);

  if (job.placement.bindings.size() == 1) job.rules.bind = Rules::Bind::none;
  job.placement.policy = job.rules.text();
  return std::move(job.placement);
}

}  // namespace halyard::rmaps
