#include "launcher/mpirun/option_values.h"

#include <csignal>

#include "launcher/signals.h"
#include "runtime/error.h"
#include "runtime/words.h"

namespace halyard::launcher {
namespace {

/// KEY or KEY=VALUE, with the key in lower case.
struct Item {
  explicit Item(std::string_view text) : key(lower_case(trim(text.substr(0, text.find('='))))) {
    if (text.find('=') != std::string_view::npos) value = trim(text.substr(text.find('=') + 1));
  }

  bool is_flag(std::string_view name) const { return key == name && value.empty(); }

  std::string key;
  std::string value;
};

/// Applies and removes the qualifiers at the end of an item of --output. Any other colon is part of a path.
std::string_view take_output_qualifiers(Invocation& invocation, std::string_view item) {
  for (std::size_t colon = 0; (colon = item.rfind(':')) != std::string_view::npos; item = item.substr(0, colon)) {
    const std::string qualifier = lower_case(item.substr(colon + 1));
    if (qualifier == "raw") {
      invocation.raw_output = true;
    } else if (qualifier == "copy" || qualifier == "nocopy") {
      invocation.job.output.copy_to_console = qualifier == "copy";
    } else {
      break;
    }
  }
  return item;
}

}  // namespace

void read_displays(Invocation& invocation, std::string_view list) {
  Displays& displays = invocation.displays;
  for (const std::string_view item : split(list, ",")) {
    const std::string what = lower_case(item);
    if (what == "bind" || what == "bindings") {
      displays.bindings = true;
    } else if (what == "map" || what == "map-devel") {
      displays.map = true;
    } else if (what == "map:json") {
      displays.map_as_json = true;
    } else if (what == "alloc" || what == "allocation") {
      displays.allocation = true;
    } else if (what == "topo" || what == "cpus") {
      displays.topology = true;
    } else {
      throw Error("cannot display {}", quote(item))
          .note("the choices are bind, map, allocation, topo and cpus; for a program to read, map:json");
    }
  }
}

void read_output(Invocation& invocation, std::string_view list) {
  for (const std::string_view item : split(list, ",")) read_output_item(invocation, item);
}

void read_output_item(Invocation& invocation, std::string_view text) {
  OutputOptions& output = invocation.job.output;
  const Item item(take_output_qualifiers(invocation, text));
  if (item.is_flag("") && !text.empty()) return;  // Only qualifiers.
  if (item.is_flag("tag")) {
    output.style.tag = true;
  } else if (item.is_flag("tag-detailed")) {
    output.style.tag = output.style.detailed = true;
  } else if (item.is_flag("timestamp")) {
    output.style.timestamp = true;
  } else if (item.is_flag("xml")) {
    output.style.xml = true;
  } else if (item.is_flag("merge-stderr-to-stdout")) {
    invocation.merge_stderr = true;
  } else if ((item.key == "dir" || item.key == "directory") && !item.value.empty()) {
    output.directory = item.value;
  } else if ((item.key == "file" || item.key == "filename") && !item.value.empty()) {
    output.file_prefix = item.value;
  } else {
    throw Error("{} is not a way to write output", quote(text))
        .note("the choices are tag, tag-detailed, timestamp, xml, merge-stderr-to-stdout, dir=FOLDER and file=PREFIX");
  }
}

void read_runtime_options(Invocation& invocation, std::string_view list) {
  for (const std::string_view text : split(list, ",")) {
    const Item item(text);
    if (item.is_flag("donotlaunch")) {
      invocation.purpose = Invocation::Purpose::place_only;
    } else if (item.is_flag("report-state-on-timeout")) {
      invocation.job.report_state_on_timeout = true;
    } else if (item.key == "timeout") {
      invocation.job.timeout = parse_timeout(item.value);
    } else {
      throw Error("{} is not supported", quote(text))
          .note("the choices are donotlaunch, timeout=SECONDS and report-state-on-timeout");
    }
  }
}

std::chrono::seconds parse_timeout(std::string_view text) {
  const std::optional<int> seconds = parse_integer<int>(text);
  if (!seconds || *seconds < 0) {
    throw Error("the time limit {} is not a whole number of seconds, from 0 (none) to {}", quote(text), INT32_MAX);
  }
  return std::chrono::seconds(*seconds);
}

std::vector<int> parse_forwarded_signals(std::string_view list) {
  std::vector<int> signals;
  if (lower_case(list) == "none") return signals;
  for (const std::string_view name : split(list, ",")) {
    const int signal = parse_signal(name);
    if (signal == SIGKILL || signal == SIGSTOP) throw Error("{} cannot be caught, so cannot be passed on", name);
    if (signal == SIGCHLD || signal == SIGPIPE) throw Error("mpirun needs {} for itself", name);
    signals.push_back(signal);
  }
  return signals;
}

void add_export(Words& exports, const std::string& item) {
  if (item.empty() || item.starts_with('=') || item.starts_with('-')) {
    throw Error("{} does not start with the name of a variable", quote(item));
  }
  exports.push_back(item);
}

}  // namespace halyard::launcher
