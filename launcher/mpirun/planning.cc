#include "launcher/mpirun/planning.h"

#include <sched.h>
#include <sys/random.h>

#include <filesystem>
#include <thread>

#include "launcher/host/environment.h"
#include "launcher/mpirun/report.h"
#include "runtime/error.h"
#include "runtime/modex/support.h"
#include "runtime/param/settings.h"
#include "runtime/words.h"

namespace halyard::launcher {
namespace {

/// Turns -x items into assignments, a bare name taking its value from this process.
Words resolve_exports(const Words& exports) {
  Words assignments;
  for (const std::string& item : exports) {
    if (item.find('=') != std::string::npos) {
      assignments.push_back(item);
    } else if (item.ends_with('*')) {
      for (const std::string& assignment : Environment::of_this_process().assignments()) {
        if (assignment.starts_with(item.substr(0, item.size() - 1))) assignments.push_back(assignment);
      }
    } else if (const char* value = std::getenv(item.c_str())) {
      assignments.push_back(format("{}={}", item, value));
    } else {
      warn(format("-x {} has nothing to pass on: the variable is not set", item));
    }
  }
  return assignments;
}

/// OMP_NUM_THREADS as a program's ranks will see it.
std::string thread_count(const Invocation& invocation, const AppContext& app) {
  constexpr std::string_view start = "OMP_NUM_THREADS=";
  const char* inherited = std::getenv("OMP_NUM_THREADS");
  std::string count = inherited != nullptr ? inherited : "";
  for (const Words* exports : {&invocation.exports, &app.exports}) {
    for (const std::string& item : *exports) {
      if (item.starts_with(start)) count = item.substr(start.size());
    }
  }
  return count;
}

/// Checked before mapping, which would take seconds for the largest counts.
void check_counts(const rmaps::Request& request) {
  long long total = 0;
  for (const rmaps::App& app : request.apps) total += app.count;
  if (total > static_cast<long long>(request.hosts.size()) * max_ranks_per_host) {
    throw Error("cannot start {} ranks on {}", total, plural(std::ssize(request.hosts), "host"))
        .note("a host takes at most {}", max_ranks_per_host);
  }
}

/// The random part keeps other users out: a client must name its job to be let in.
std::string new_job_name() {
  std::uint64_t secret = 0;
  if (::getrandom(&secret, sizeof secret, 0) != sizeof secret) throw system_error("get random bytes");
  return format("halyard-{}-{:016x}", ::getpid(), secret);
}

int universe_size(const rmaps::Placement& placement) {
  long long slots = 0;
  for (const rmaps::Host& host : placement.hosts) {
    slots += host.slots == rmaps::Host::one_per_cpu ? usable_threads() : host.slots;
  }
  return static_cast<int>(std::clamp<long long>(slots, std::ssize(placement.ranks), INT32_MAX));
}

std::vector<Program> plan_programs(const Invocation& invocation, const rmaps::Placement& placement) {
  const Words exports = resolve_exports(invocation.exports);
  std::vector<Program> programs;
  for (const AppContext& app : invocation.apps) {
    std::error_code problem;
    const std::filesystem::path directory = app.directory.empty() ? std::filesystem::current_path(problem)
                                                                  : std::filesystem::absolute(app.directory, problem);
    if (problem) throw Error("cannot find the current folder: {}", problem.message());
    Words environment = exports;
    for (std::string& assignment : resolve_exports(app.exports)) environment.push_back(std::move(assignment));
    for (const auto& [name, value] : settings_for_ranks(settings_in(environment))) {
      environment.push_back(format("{}={}", name, value));
    }
    programs.push_back({.command = app.command,
                        .directory = directory.string(),
                        .search_path = app.search_path,
                        .environment = std::move(environment),
                        .ranks = placement.app_sizes[programs.size()]});
  }
  return programs;
}

void give_input(std::vector<LocalRank>& ranks, const std::string& target) {
  if (lower_case(target) == "none") return;
  if (lower_case(target) == "all") {
    for (LocalRank& rank : ranks) rank.takes_input = true;
    return;
  }
  const std::optional<std::size_t> rank = target.empty() ? 0 : parse_integer<std::size_t>(target);
  if (!rank || *rank >= ranks.size()) {
    throw Error("--stdin: {} is not all, none or a rank from 0 to {}", quote(target), ranks.size() - 1);
  }
  ranks[*rank].takes_input = true;
}

}  // namespace

int usable_threads() {
  cpu_set_t allowed;
  const bool fits = ::sched_getaffinity(0, sizeof allowed, &allowed) == 0;
  return fits ? CPU_COUNT(&allowed) : static_cast<int>(std::thread::hardware_concurrency());
}

rmaps::Placement place_ranks(const Invocation& invocation) {
  rmaps::Options options = invocation.placement;
  for (const AppContext& app : invocation.apps) {
    options.apps.emplace_back(app.placement).omp_num_threads = thread_count(invocation, app);
  }
  options.local_host = this_host_name();
  const rmaps::Request request = rmaps::make_request(options);
  for (const std::string& warning : request.warnings) warn(warning);
  if (invocation.purpose == Invocation::Purpose::run) check_counts(request);

  std::optional<Topology> topology;
  const auto topology_of = [&](const rmaps::Host&) -> const Topology& {
    if (!topology) topology = load_topology(request.detail());
    return *topology;
  };
  return rmaps::place(request, topology_of);
}

HostPlan plan_this_host(const Invocation& invocation, const rmaps::Placement& placement) {
  HostPlan plan{.job_name = new_job_name(),
                .host_name = this_host_name(),
                .job_size = static_cast<int>(placement.ranks.size()),
                .universe_size = universe_size(placement),
                .programs = plan_programs(invocation, placement),
                .ranks = {},
                .extra_prefix = invocation.prefix,
                .own_prefix = invocation.own_prefix,
                .merge_stderr = invocation.merge_stderr,
                .whole_lines = !invocation.raw_output};
  for (int rank = 0; rank < plan.job_size; ++rank) {
    const rmaps::Host& host = placement.hosts[placement.ranks[rank].host];
    if (!host.is_local) {
      throw Error("cannot start rank {} on {}: this version of Halyard runs jobs on one host", rank, host.name)
          .note("this host is {}, or localhost; --do-not-launch shows a placement on any hosts", plan.host_name);
    }
    if (rank == max_ranks_per_host) throw Error("a host takes at most {} ranks, not {}", rank, plan.job_size);
    const std::span<const int> cpus = placement.pus(rank);
    plan.ranks.push_back({.rank = rank,
                          .program = placement.ranks[rank].app,
                          .cpus = {cpus.begin(), cpus.end()},
                          .near_device = placement.device(rank)});
  }
  give_input(plan.ranks, invocation.stdin_target);
  return plan;
}

}  // namespace halyard::launcher
