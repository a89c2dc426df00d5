#include "launcher/mpirun/remote_start.h"

#include <algorithm>
#include <set>

#include "launcher/host/environment.h"
#include "launcher/host/executable.h"
#include "launcher/installation.h"
#include "launcher/slurm.h"
#include "runtime/param/settings.h"
#include "runtime/words.h"

namespace halyard::launcher {
namespace {

Words words_of(std::string_view text) {
  std::optional<Words> words = split_quoted(text);
  if (!words) throw Error("a quote is left open");
  return std::move(*words);
}

void check_words(std::string_view text) { words_of(text); }

const Param<Selection> plm{{
    .name = "plm",
    .help = "How daemons are started on other hosts: slurm inside an allocation, otherwise ssh (or rsh)",
}};
const Param<Selection> ras{{
    .name = "ras",
    .help = "Where mpirun looks for an allocation of hosts: slurm. With ^slurm it ignores the one that it is in",
}};
const Param<std::string> agent{{
    .name = "plm_rsh_agent",
    .help = "The remote shell, with any options. Of several, with colons between, the first that is found is used",
    .default_value = "ssh : rsh",
    .synonyms = {"plm_ssh_agent", "orte_rsh_agent"},
    .check = check_words,
}};
const Param<std::string> agent_arguments{{
    .name = "plm_rsh_args",
    .help = "More options for the remote shell",
    .synonyms = {"plm_ssh_args"},
    .check = check_words,
}};
const Param<std::string> srun_arguments{{
    .name = "plm_slurm_args",
    .help = "More options for the srun that starts the daemons",
    .check = check_words,
}};

void append(Words& to, const Words& more) { to.insert(to.end(), more.begin(), more.end()); }

Words remote_shell() {
  const auto allows = [](const char* name) { return plm.get().allows(name); };
  if (plm.get().excludes() ? !allows("ssh") || !allows("rsh") : !allows("ssh") && !allows("rsh")) {
    throw Error("plm is {}, which leaves no way to start daemons here", quote(plm.get().text()))
        .note("allow ssh, or slurm inside an allocation");
  }
  for (const std::string_view choice : split(agent.get(), ":")) {
    Words words = words_of(choice);
    if (words.empty() || !has_command(words[0])) continue;
    if (words[0] == "ssh" || words[0].ends_with("/ssh")) words.emplace_back("-x");  // X11 would slow every login.
    append(words, words_of(agent_arguments.get()));
    return words;
  }
  throw Error("cannot find a remote shell to reach the other hosts with: plm_rsh_agent is {}", quote(agent.get()))
      .note("install ssh, or name another with --mca plm_rsh_agent");
}

Words shell_command(Words words, const rmaps::Host& host, const Words& daemon) {
  if (!host.user.empty()) append(words, {"-l", host.user});
  if (host.port != 0) append(words, {"-p", std::to_string(host.port)});
  words.push_back(host.name);
  // A shell reads these back as they were. Plain ones also suit an agent that runs them with no shell.
  for (const std::string& word : daemon) words.push_back(quote_command({&word, 1}));
  return words;
}

/// What a remote host gets of this process's variables, besides those that are exported.
Words forwarded_environment() {
  Words assignments;
  for (const std::string& each : Environment::of_this_process().assignments()) {
    if (each.starts_with("OMPI_") || each.starts_with("PMIX_MCA_") || each.starts_with("OMP_NUM_THREADS=")) {
      assignments.push_back(each);
    }
  }
  for (const auto& [name, value] : settings_for_ranks()) assignments.push_back(format("{}={}", name, value));
  return assignments;
}

/// Names the hosts, or the rest of the allocation if that is shorter: an argument holds only 128 KiB.
Words host_options(const std::vector<rmaps::Host>& hosts, const std::vector<rmaps::Host>& granted) {
  Words chosen;
  std::set<std::string> others;
  for (const rmaps::Host& host : granted) others.insert(host.name);
  for (const rmaps::Host& host : hosts) others.erase(chosen.emplace_back(host.name));
  constexpr std::size_t few = 1000;
  if (chosen.size() <= std::max(few, others.size())) return {"--nodelist=" + join(chosen, ",")};
  return others.empty() ? Words{} : Words{"--exclude=" + join({others.begin(), others.end()}, ",")};
}

}  // namespace

RemoteStart::RemoteStart(std::string prefix) : prefix_(std::move(prefix)) {
  if (ras.get().allows("slurm")) granted_ = slurm::allocation();
}

bool RemoteStart::uses_srun() const { return !granted_.empty() && plm.get().allows("slurm"); }

Muster RemoteStart::muster(const std::vector<rmaps::Host>& hosts, TopologyDetail detail) const {
  Muster muster{.hosts = {}, .shared_command = {}, .welcome = {forwarded_environment(), detail, current_directory()}};
  if (uses_srun()) muster.shared_command = srun_command(hosts);
  const Words shell = uses_srun() ? Words{} : remote_shell();
  for (const rmaps::Host& host : hosts) {
    muster.hosts.push_back({host.name, uses_srun() ? Words{} : shell_command(shell, host, daemon_command(host))});
  }
  return muster;
}

Words RemoteStart::daemon_command(const rmaps::Host& host) const {
  if (!host.daemon.empty()) return host.daemon;
  static const std::string own = Installation::find().bin + "/halyardd";
  if (prefix_.empty()) return {own};
  // In a script written for Open MPI, the prefix is Open MPI's.
  return {"/bin/sh", "-c", R"(test -x "$0" && exec "$0"; exec "$1")", prefix_ + "/bin/halyardd", own};
}

Words RemoteStart::srun_command(const std::vector<rmaps::Host>& hosts) const {
  // The daemons get all of the allocation's CPUs, and share them with any other mpirun in it.
  Words words{"srun", format("--nodes={}", hosts.size()), format("--ntasks={}", hosts.size())};
  append(words, {"--ntasks-per-node=1", "--whole", "--overlap", "--cpu-bind=none", "--mpi=none", "--export=ALL",
                 "--input=all", "--kill-on-bad-exit"});
  append(words, host_options(hosts, granted_));
  append(words, words_of(srun_arguments.get()));
  std::string cases;
  for (const rmaps::Host& host : hosts) {
    if (host.daemon.empty()) continue;
    cases += format("{}) exec {};; ", quote_command({&host.name, 1}), quote_command(host.daemon));
  }
  const Words usual = daemon_command({});
  const std::string script = format("case $SLURMD_NODENAME in {}*) exec {};; esac", cases, quote_command(usual));
  append(words, cases.empty() ? usual : Words{"/bin/sh", "-c", script});
  return words;
}

}  // namespace halyard::launcher
