#include "launcher/mpirun/report.h"

#include <fcntl.h>

#include <cerrno>

#include "launcher/job/writer.h"
#include "launcher/mpirun/planning.h"
#include "rmaps/display.h"
#include "runtime/error.h"
#include "runtime/modex/support.h"
#include "runtime/words.h"

namespace halyard::launcher {
namespace {

void write_to(int descriptor, std::string_view name, std::string_view text) {
  if (!write_all(descriptor, text)) throw system_error(format("write to {}", name));
}

void print_to_stderr(std::string_view text) { write_to(STDERR_FILENO, "stderr", text); }

std::string topology_text() {
  const Topology topology = load_topology(TopologyDetail::cpus);
  std::string text = format("Topology of {}\n", this_host_name());
  for (const Level level : {Level::package, Level::numa, Level::l3cache, Level::core}) {
    for (int index = 0; const ThreadRange object : topology.objects(level)) {
      Words threads;
      for (int at = object.first; at < object.end; ++at) threads.push_back(std::to_string(topology.threads[at]));
      text += format("  {} {}: hardware threads {}\n", name_of(level), index++, join(threads, ","));
    }
  }
  return text;
}

}  // namespace

void print(std::string_view text) { write_to(STDOUT_FILENO, "stdout", text); }

void warn(std::string_view problem) {
  print_to_stderr(format("{}: warning: {}\n", program_invocation_short_name, problem));
}

void display(const Displays& displays, const rmaps::Placement& placement) {
  if (displays.allocation) print(rmaps::allocation_text(placement));
  if (displays.topology) print(topology_text());
  if (displays.map) print(rmaps::map_text(placement));
  if (displays.map_as_json) rmaps::write_map_json(placement, [](const std::string& text) { print(text); });
  if (displays.bindings) print_to_stderr(rmaps::bindings_text(placement));
}

void advise_on_crowding(int ranks) {
  if (ranks <= usable_threads() || ::isatty(STDERR_FILENO) == 0) return;
  print_to_stderr(format("{}: note: {} ranks share {}, so timings will not be typical\n", program_invocation_short_name,
                         ranks, plural(usable_threads(), "CPU")));
}

void report_process_id(const std::string& destination) {
  const std::string line = format("{}\n", ::getpid());
  if (destination == "-") return print(line);
  if (destination == "+") return print_to_stderr(line);
  const Descriptor file(::open(destination.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
  if (!file) throw system_error("create " + destination);
  write_to(file.get(), destination, line);
}

}  // namespace halyard::launcher
