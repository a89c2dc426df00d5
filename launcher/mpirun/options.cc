#include "launcher/mpirun/options.h"

#include <algorithm>
#include <array>

#include "launcher/mpirun/option_values.h"
#include "rmaps/policy.h"
#include "runtime/error.h"
#include "runtime/words.h"

namespace halyard::launcher {
namespace {

using Purpose = Invocation::Purpose;
using Placing = rmaps::Options;
using Values = const Words&;

/// A script that contradicts itself is refused, since either choice would ignore half of it.
void set_once(std::string& setting, const std::string& value) {
  if (value.empty()) throw Error("the value is empty");
  if (!setting.empty() && setting != value) throw Error("{} contradicts the earlier {}", quote(value), quote(setting));
  setting = value;
}

bool means_the_same(std::string Placing::*setting, const std::string& first, const std::string& second) {
  if (setting == &Placing::map_by) return rmaps::parse_map_policy(first) == rmaps::parse_map_policy(second);
  if (setting == &Placing::rank_by) return rmaps::parse_rank_policy(first) == rmaps::parse_rank_policy(second);
  return setting == &Placing::bind_to && rmaps::parse_bind_policy(first) == rmaps::parse_bind_policy(second);
}

void set_placing(Invocation& it, std::string Placing::*setting, const std::string& value) {
  std::string& earlier = it.placement.*setting;
  if (earlier.empty()) it.placement.as_typed.emplace_back(setting, it.option);
  if (earlier.empty() || !means_the_same(setting, earlier, value)) set_once(earlier, value);
}

template <std::string Placing::*setting>
void place(Invocation& it, Values values) {
  set_placing(it, setting, values[0]);
}

template <bool allowed>
void set_oversubscribe(Invocation& it, Values) {
  if (it.placement.oversubscribe == !allowed) throw Error("it contradicts --{}oversubscribe", allowed ? "no" : "");
  it.placement.oversubscribe = allowed;
}

template <std::string Invocation::*setting>
void store(Invocation& it, Values values) {
  set_once(it.*setting, values[0]);
}

AppContext& app(Invocation& it) { return it.apps.back(); }

void add_hosts(Invocation& it, Values values) { set_once(app(it).placement.hosts.emplace_back(), values[0]); }

template <void (*apply)(Invocation&, Values)>
void as_in_mpich(Invocation& it, Values values) {
  apply(it, values);
  it.placement.mpich_hosts = true;
}

constexpr Option programs[] = {
    {"-n -np -c", "COUNT", "Ranks of this program; without it, one for each slot",
     [](Invocation& it, Values values) {
       rmaps::parse_count("the number of ranks", values[0], 0);
       set_once(app(it).placement.count, values[0]);
     }},
    {"--wdir --wd", "FOLDER", "Where this program's ranks start",
     [](Invocation& it, Values values) { set_once(app(it).directory, values[0]); }},
    {"--path", "FOLDERS", "Where to look for this program, before PATH",
     [](Invocation& it, Values values) { set_once(app(it).search_path, values[0]); }},
    {"--app -configfile", "FILE", "Read the programs from FILE, one with its options on each line",
     store<&Invocation::appfile>},
};

constexpr Option hosts[] = {
    {"-H --host", "HOST[:SLOTS],...", "Hosts for this program; each mention is one slot", add_hosts},
    {"-hosts", "HOST[:SLOTS],...", "--host, but as in MPICH the ranks may outnumber the slots", as_in_mpich<add_hosts>},
    {"--hostfile --machinefile -f", "FILE", "Hosts for this program, from lines such as 'n1 slots=4' or 'n1:4'",
     [](Invocation& it, Values values) { set_once(app(it).placement.hostfiles.emplace_back(), values[0]); }},
    {"--default-hostfile", "FILE", "Hosts for the programs that name none", place<&Placing::default_hostfile>},
    {"--oversubscribe", "", "Allow more ranks than slots", set_oversubscribe<true>},
    {"--nooversubscribe", "", "Refuse more ranks than slots", set_oversubscribe<false>},
    {"--nolocal", "", "Put no rank on this host", [](Invocation& it, Values) { it.placement.no_local = true; }},
};

constexpr Option placement[] = {
    {"--map-by", "POLICY[:MODIFIER...]",
     "Deal ranks by slot, node, hwthread, core, l1cache to l3cache, numa, package, ppr:N:OBJECT, seq, rankfile, "
     "pe-list=LIST or dist",
     place<&Placing::map_by>},
    {"--rank-by", "POLICY", "Number ranks by slot, node, fill, span or an object", place<&Placing::rank_by>},
    {"--bind-to", "OBJECT[:MODIFIER...]", "Bind to none, hwthread, core, l1cache to l3cache, numa or package",
     place<&Placing::bind_to>},
    {"--rankfile -rf", "FILE", "Place each rank as lines such as 'rank 0=n1 slot=0-1' say", place<&Placing::rankfile>},
    {"-N --npernode", "COUNT", "Ranks on each host", place<&Placing::ranks_per_host>},
    {"-ppn", "COUNT", "-N, but as in MPICH the ranks may outnumber the slots",
     as_in_mpich<place<&Placing::ranks_per_host>>},
    {"--pernode", "", "One rank on each host",
     [](Invocation& it, Values) { set_placing(it, &Placing::ranks_per_host, "1"); }},
    {"--npersocket", "COUNT", "Ranks on each package", place<&Placing::ranks_per_package>},
    {"--cpus-per-proc --cpus-per-rank", "COUNT", "CPUs for each rank", place<&Placing::cpus_per_rank>},
    {"--cpu-set --cpu-list", "LIST", "Use only these CPUs, as in 0,2-5", place<&Placing::cpu_set>},
    {"--use-hwthread-cpus", "", "Count hardware threads as CPUs, not cores",
     [](Invocation& it, Values) { it.placement.use_hwthread_cpus = true; }},
    {"--bynode", "", "--map-by node", [](Invocation& it, Values) { set_placing(it, &Placing::map_by, "node"); }},
    {"--byslot", "", "--map-by slot", [](Invocation& it, Values) { set_placing(it, &Placing::map_by, "slot"); }},
    {"--bycore", "", "--map-by core", [](Invocation& it, Values) { set_placing(it, &Placing::map_by, "core"); }},
    {"--bysocket", "", "--map-by socket", [](Invocation& it, Values) { set_placing(it, &Placing::map_by, "socket"); }},
    {"--bind-to-none", "", "--bind-to none",
     [](Invocation& it, Values) { set_placing(it, &Placing::bind_to, "none"); }},
    {"--bind-to-core", "", "--bind-to core",
     [](Invocation& it, Values) { set_placing(it, &Placing::bind_to, "core"); }},
    {"--bind-to-socket", "", "--bind-to socket",
     [](Invocation& it, Values) { set_placing(it, &Placing::bind_to, "socket"); }},
};

constexpr Option inspection[] = {
    {"--report-bindings", "", "Print each rank's CPUs on stderr",
     [](Invocation& it, Values) { it.displays.bindings = true; }},
    {"--display-map --display-devel-map", "", "Print each host's ranks",
     [](Invocation& it, Values) { it.displays.map = true; }},
    {"--display-allocation", "", "Print the hosts and their slots",
     [](Invocation& it, Values) { it.displays.allocation = true; }},
    {"--display-topo", "", "Print what this host is made of",
     [](Invocation& it, Values) { it.displays.topology = true; }},
    {"--display", "WHAT,...", "Print any of bind, map, map:json, allocation, topo and cpus",
     [](Invocation& it, Values values) { read_displays(it, values[0]); }},
    {"-v --verbose", "", "--display allocation,map",
     [](Invocation& it, Values) { read_displays(it, "allocation,map"); }},
    {"--do-not-launch", "", "Place the ranks as if every host were like this one, and start nothing",
     [](Invocation& it, Values) { it.purpose = Purpose::place_only; }},
    {"--report-pid", "FILE", "Write mpirun's process id to FILE; - is stdout and + is stderr",
     store<&Invocation::report_pid>},
};

constexpr Option environment[] = {
    {"-x", "NAME[=VALUE]", "Give this program a variable; NAME* passes on all that start so",
     [](Invocation& it, Values values) { add_export(app(it).exports, values[0]); }},
    {"-env", "NAME VALUE", "Give this program a variable",
     [](Invocation& it, Values values) { add_export(app(it).exports, values[0] + "=" + values[1]); }},
    {"-genv", "NAME VALUE", "Give every program a variable",
     [](Invocation& it, Values values) { add_export(it.exports, values[0] + "=" + values[1]); }},
    {"-genvall -envall", "", "Pass on every variable", [](Invocation& it, Values) { add_export(it.exports, "*"); }},
    {"--prefix", "FOLDER", "Add FOLDER/bin to the ranks' PATH and FOLDER/lib to their LD_LIBRARY_PATH",
     store<&Invocation::prefix>},
    {"--noprefix", "", "Leave Halyard's own lib folder out of the ranks' LD_LIBRARY_PATH",
     [](Invocation& it, Values) { it.own_prefix = false; }},
    {"--mca --gmca --omca --prtemca", "NAME VALUE", "Set a parameter for the job; halyard_info --all lists them",
     [](Invocation& it, Values values) { it.parameters.emplace_back(values[0], values[1]); }},
    {"--pmixmca", "NAME VALUE", "Set a parameter of the PMIx library",
     [](Invocation& it, Values values) { it.pmix_parameters.emplace_back(values[0], values[1]); }},
    {"--tune --am", "FILE,...", "Read parameters and -x items from files",
     [](Invocation& it, Values values) { it.tune_files.push_back(values[0]); }},
};

constexpr Option streams[] = {
    {"--stdin", "RANK|all|none", "Who gets standard input; rank 0 by default", store<&Invocation::stdin_target>},
    {"--tag-output", "",
     "Start each line with [1,RANK]<stdout>:", [](Invocation& it, Values) { read_output(it, "tag"); }},
    {"--timestamp-output", "", "Start each line with the time",
     [](Invocation& it, Values) { read_output(it, "timestamp"); }},
    {"--xml", "", "Write the output as one XML document", [](Invocation& it, Values) { read_output(it, "xml"); }},
    {"--merge-stderr-to-stdout", "", "Send the ranks' stderr where their stdout goes",
     [](Invocation& it, Values) { it.merge_stderr = true; }},
    {"--output-filename --output-directory", "FOLDER[:nocopy]", "Also write FOLDER/1/rank.N/stdout and stderr",
     [](Invocation& it, Values values) { read_output_item(it, "dir=" + values[0]); }},
    {"--output", "HOW,...",
     "Any of tag, tag-detailed, timestamp, xml, merge-stderr-to-stdout, dir=FOLDER and file=PREFIX; after one of them, "
     ":nocopy writes to the files only and :raw does not wait for whole lines",
     [](Invocation& it, Values values) { read_output(it, values[0]); }},
    {"-q --quiet", "", "Print no advice, nor which rank failed", [](Invocation& it, Values) { it.job.quiet = true; }},
};

constexpr Option control[] = {
    {"--timeout", "SECONDS", "End the job after this long, with status 110",
     [](Invocation& it, Values values) { it.job.timeout = parse_timeout(values[0]); }},
    {"--report-state-on-timeout", "", "At the time limit, say how far each rank had got",
     [](Invocation& it, Values) { it.job.report_state_on_timeout = true; }},
    {"--forward-signals", "SIGNAL,...|none", "Pass these on to the ranks, in place of USR1 and USR2",
     [](Invocation& it, Values values) { it.job.forwarded_signals = parse_forwarded_signals(values[0]); }},
    {"--runtime-options", "OPTION,...", "Any of donotlaunch, timeout=SECONDS and report-state-on-timeout",
     [](Invocation& it, Values values) { read_runtime_options(it, values[0]); }},
    {"--allow-run-as-root", "", "Run as root, which Halyard also does unasked", [](Invocation&, Values) {}},
    {"-h --help", "", "Print this text", [](Invocation& it, Values) { it.purpose = Purpose::help; }},
    {"-V --version", "", "Print Halyard's version", [](Invocation& it, Values) { it.purpose = Purpose::version; }},
};

constexpr Option refused[] = {
    {"-s --preload-binary --preload-files", "", "Halyard copies no files; keep them where every host sees them"},
    {"--get-stack-traces", "", "Halyard attaches no debugger; --report-state-on-timeout says how far ranks had got"},
    {"--launch-agent", "", "a hostfile line may name the command that runs halyardd, as in: n1 daemon='COMMAND'"},
    {"--xterm", "", "run the terminal as the program, as in: mpirun -n 2 xterm -e gdb ./program"},
    {"--debug --debugger -tv", "",
     "run the debugger as the program, as in: mpirun -n 1 gdb ./program : -n 3 ./program"},
    {"--ompi-server --report-uri", "", "Halyard has no name server for separate jobs to meet at"},
    {"--with-ft --enable-recovery --continuous --max-restarts", "", "a job always ends when one of its ranks fails"},
    {"--set-cwd-to-session-dir --tmpdir", "", "Halyard makes no session folder; --wdir sets the working directory"},
    {"-l -prepend-rank", "", "--tag-output marks each line with its rank"},
    {"-genvlist -envlist -genvnone -envnone", "", "ranks inherit their host's environment; 'env -i' can clear it"},
    {"-soft -arch -file", "", "name exact counts with -n and hosts with --host"},
};

constexpr std::array groups{
    OptionGroup{"Programs", programs},
    OptionGroup{"Hosts", hosts},
    OptionGroup{"Placement", placement},
    OptionGroup{"Inspection", inspection},
    OptionGroup{"Environment and parameters", environment},
    OptionGroup{"Input and output", streams},
    OptionGroup{"Control", control},
    OptionGroup{"Options of other launchers that are refused", refused},
};

}  // namespace

std::span<const OptionGroup> option_groups() { return groups; }

std::vector<std::string_view> spellings(const Option& option) { return split(option.names, " "); }

const Option* find_option(std::string_view name) {
  const auto matches = [name](std::string_view known) { return known.substr(known.find_first_not_of('-')) == name; };
  for (const OptionGroup& group : groups) {
    for (const Option& option : group.options) {
      const std::vector<std::string_view> known = spellings(option);
      if (std::any_of(known.begin(), known.end(), matches)) return &option;
    }
  }
  return nullptr;
}

}  // namespace halyard::launcher
