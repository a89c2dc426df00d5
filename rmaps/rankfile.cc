#include "rmaps/rankfile.h"

#include <unordered_map>

#include "runtime/text_file.h"
#include "runtime/words.h"

namespace halyard::rmaps {
namespace {

/// Reads "*" or a list, which may start with a letter for its kind, as in "S0:C1-2".
IndexList parse_part(std::string_view text, char kind) {
  if (text.starts_with(kind)) text.remove_prefix(1);
  return text == "*" ? IndexList{} : parse_index_list(text);
}

/// Reads `CPUS`, `PACKAGES:CPUS` or `PACKAGES:CORES:THREADS`, or several of them with semicolons between.
std::vector<CpuChoice> parse_slot(std::string_view text) {
  std::vector<CpuChoice> choices;
  for (const std::string_view item : split(text, ";")) {
    const std::vector<std::string_view> parts = split(item, ":");
    if (parts.size() > 3) throw Error("expected CORES, PACKAGE:CORES or PACKAGE:CORES:THREADS, not {}", quote(item));
    CpuChoice& choice = choices.emplace_back();
    if (parts.size() > 1) choice.packages = parse_part(parts[0], 's');
    choice.cpus = parse_part(parts[parts.size() > 1 ? 1 : 0], 'c');
    if (parts.size() > 2) choice.threads = parse_part(parts[2], 't');
  }
  return choices;
}

}  // namespace

void read_rankfile(Request& request, HostList& hosts) {
  const bool defines_hosts = hosts.hosts().empty();
  // Most lines repeat the CPUs of another host's.
  std::unordered_map<std::string, int> known_slots;

  for_each_line("rankfile", request.map.file, Comments::anywhere, [&](const TextLine& line) {
    const std::vector<std::string> words = words_of_entry(line.text);
    if (words.size() != 3 || lower_case(words[0]) != "rank" || words[1].find('=') == std::string::npos) {
      throw Error("expected \"rank N=HOST slot=CPUS\", not {}", quote(line.text));
    }
    const std::string slot = lower_case(words[2]);
    if (!slot.starts_with("slot=") && !slot.starts_with("slots=")) {
      throw Error("expected slot=CPUS, not {}", quote(words[2]));
    }

    const std::string_view assignment = words[1];
    const int rank = parse_count("the rank", assignment.substr(0, assignment.find('=')), 0);
    if (rank >= std::ssize(request.pins)) request.pins.resize(rank + 1);
    Pin& pin = request.pins[rank];
    if (pin.line != 0) throw Error("rank {} was placed already, on line {}", rank, pin.line);

    const Host host = hosts.parse_host(assignment.substr(assignment.find('=') + 1), 1);
    const std::optional<int> index = defines_hosts ? hosts.add(host) : hosts.find(host.name);
    if (!index) throw Error("host {} is not among the job's hosts: {}", host.name, hosts.summary());

    const auto [entry, is_new] = known_slots.try_emplace(slot, request.cpu_choices.size());
    if (is_new) request.cpu_choices.push_back(parse_slot(slot.substr(slot.find('=') + 1)));
    pin = {.host = *index, .cpus = entry->second, .line = line.number};
  });
  if (request.pins.empty()) throw Error("rankfile {} places no rank", request.map.file);
}

}  // namespace halyard::rmaps
