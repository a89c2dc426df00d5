#include "launcher/host/environment.h"

#include <unistd.h>

#include <filesystem>

#include "launcher/installation.h"
#include "runtime/text.h"
#include "runtime/topology.h"

namespace halyard::launcher {
namespace {

void add_search_paths(Environment& environment, const HostPlan& plan) {
  if (!plan.extra_prefix.empty()) {
    environment.prepend("PATH", plan.extra_prefix + "/bin");
    environment.prepend("LD_LIBRARY_PATH", plan.extra_prefix + "/lib");
  }
  // Every MPI with the standard ABI has a libmpi_abi. This launcher's ranks get this launcher's.
  if (plan.own_prefix) environment.prepend("LD_LIBRARY_PATH", Installation::find().lib);
}

/// The variables by which scripts learn about an Open MPI job.
void describe_job(Environment& environment, const HostPlan& plan, const Program& program) {
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "OMPI_WORLD_SIZE"}) environment.set(name, plan.job_size);
  for (const char* name : {"OMPI_COMM_WORLD_LOCAL_SIZE", "OMPI_WORLD_LOCAL_SIZE"}) {
    environment.set(name, plan.ranks.size());
  }
  environment.set("OMPI_MCA_num_procs", plan.job_size);
  environment.set("OMPI_UNIVERSE_SIZE", plan.universe_size);
  environment.set("OMPI_NUM_APP_CTX", plan.programs.size());
  environment.set("OMPI_COMMAND", std::filesystem::path(program.command[0]).filename().string());
  environment.set("OMPI_ARGV", quote_command(std::span(program.command).subspan(1)).substr(0, 4096));
  environment.set("OMPI_MCA_initial_wdir", program.directory);

  Words sizes;
  Words first_ranks;
  int next_rank = 0;
  for (const Program& each : plan.programs) {
    sizes.push_back(std::to_string(each.ranks));
    first_ranks.push_back(std::to_string(next_rank));
    next_rank += each.ranks;
  }
  environment.set("OMPI_APP_CTX_NUM_PROCS", quote_command(sizes));
  environment.set("OMPI_FIRST_RANKS", quote_command(first_ranks));
}

}  // namespace

Environment Environment::of_this_process() {
  Environment environment;
  for (char** entry = environ; *entry != nullptr; ++entry) environment.assign(*entry);
  return environment;
}

std::string Environment::get(const std::string& name) const {
  const auto found = variables_.find(name);
  return found != variables_.end() ? found->second : "";
}

void Environment::assign(std::string_view assignment) {
  const std::size_t equals = assignment.find('=');
  if (equals != std::string_view::npos) set(std::string(assignment.substr(0, equals)), assignment.substr(equals + 1));
}

void Environment::prepend(const std::string& name, const std::string& folder) {
  // A colon with nothing after it would add the current folder.
  const std::string rest = get(name);
  set(name, rest.empty() ? folder : folder + ":" + rest);
}

Words Environment::assignments() const {
  Words all;
  all.reserve(variables_.size());
  for (const auto& [name, value] : variables_) all.push_back(format("{}={}", name, value));
  return all;
}

Environment program_environment(const HostPlan& plan, const Program& program) {
  Environment environment = Environment::of_this_process();
  // A shell's PWD may go through symbolic links, and is kept if it leads to the right place.
  std::error_code unreadable;
  if (!std::filesystem::equivalent(environment.get("PWD"), program.directory, unreadable)) {
    environment.set("PWD", program.directory);
  }
  for (const std::string& assignment : program.environment) environment.assign(assignment);
  add_search_paths(environment, plan);
  describe_job(environment, plan, program);
  environment.set("HALYARD_HOSTS_ARE_ALIKE", plan.hosts_are_alike ? "1" : "0");
  return environment;
}

Environment rank_environment(Environment environment, const HostPlan& plan, std::size_t local_rank) {
  const LocalRank& rank = plan.ranks[local_rank];
  environment.set("OMPI_COMM_WORLD_RANK", rank.rank);
  environment.set("OMPI_COMM_WORLD_LOCAL_RANK", local_rank);
  environment.set("OMPI_COMM_WORLD_NODE_RANK", local_rank);
  if (!rank.near_device.empty()) environment.set(near_device_variable, rank.near_device);
  return environment;
}

}  // namespace halyard::launcher
