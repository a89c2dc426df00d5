#include "launcher/mpirun/planning.h"

#include <sched.h>

#include <algorithm>
#include <filesystem>
#include <thread>

#include "launcher/host/environment.h"
#include "launcher/mpirun/report.h"
#include "runtime/error.h"
#include "runtime/modex/pmix_support.h"
#include "runtime/modex/support.h"
#include "runtime/param/settings.h"
#include "runtime/secret.h"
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
  return format("{}{}-{:016x}", pmix::own_namespace_prefix, ::getpid(), random_value<std::uint64_t>());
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
                        .ranks = placement.app_sizes[programs.size()],
                        .needs_directory = !app.directory.empty()});
  }
  return programs;
}

/// Says for a rank whether it gets the standard input.
auto input_rule(const std::string& target, int ranks) {
  const bool to_all = lower_case(target) == "all";
  const bool is_word = to_all || lower_case(target) == "none";
  const int chosen = target.empty() ? 0 : parse_integer<int>(target).value_or(-1);
  if (!is_word && (chosen < 0 || chosen >= ranks)) {
    throw Error("--stdin: {} is not all, none or a rank from 0 to {}", quote(target), ranks - 1);
  }
  return [=](int rank) { return to_all || rank == chosen; };
}

}  // namespace

int usable_threads() {
  cpu_set_t allowed;
  const bool fits = ::sched_getaffinity(0, sizeof allowed, &allowed) == 0;
  return fits ? CPU_COUNT(&allowed) : static_cast<int>(std::thread::hardware_concurrency());
}

rmaps::Request make_request(const Invocation& invocation, const std::vector<rmaps::Host>& granted) {
  rmaps::Options options = invocation.placement;
  for (const AppContext& app : invocation.apps) {
    options.apps.emplace_back(app.placement).omp_num_threads = thread_count(invocation, app);
  }
  options.local_host = this_host_name();
  options.granted = granted;
  rmaps::Request request = rmaps::make_request(options);
  for (const std::string& warning : request.warnings) warn(warning);
  if (invocation.purpose == Invocation::Purpose::run) check_counts(request);
  return request;
}

Plan make_plan(const Invocation& invocation, const rmaps::Placement& placement, const std::vector<int>& node_of_host) {
  Plan plan{.job = {.job_name = new_job_name(),
                    .job_size = static_cast<int>(placement.ranks.size()),
                    .universe_size = universe_size(placement),
                    .programs = plan_programs(invocation, placement),
                    .extra_prefix = invocation.prefix,
                    .own_prefix = invocation.own_prefix,
                    .merge_stderr = invocation.merge_stderr,
                    .whole_lines = !invocation.raw_output},
            .shares = std::vector<Share>(std::max(std::ranges::max(node_of_host), Tree::root) + 1)};
  for (std::size_t host = 0; host < node_of_host.size(); ++host) {
    const std::string& name = placement.hosts[host].name;
    if (node_of_host[host] >= 0) plan.shares[node_of_host[host]].host_name = name;
    if (const int ranks = placement.use[host].ranks; ranks > max_ranks_per_host) {
      throw Error("a host takes at most {} ranks, not {} as on {}", max_ranks_per_host, ranks, name);
    }
  }
  const auto takes_input = input_rule(invocation.stdin_target, plan.job.job_size);
  for (int rank = 0; rank < plan.job.job_size; ++rank) {
    const std::span<const int> cpus = placement.pus(rank);
    Share& share = plan.shares[node_of_host[placement.ranks[rank].host]];
    share.ranks.push_back({.rank = rank,
                           .program = placement.ranks[rank].app,
                           .cpus = {cpus.begin(), cpus.end()},
                           .near_device = placement.device(rank),
                           .takes_input = takes_input(rank)});
  }
  return plan;
}

}  // namespace halyard::launcher
