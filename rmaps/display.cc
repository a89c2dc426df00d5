#include "rmaps/display.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "runtime/bytes.h"
#include "runtime/text.h"
#include "runtime/words.h"

namespace halyard::rmaps {
namespace {

/// "core 2" or "cores 0-3,8", from ascending numbers.
std::string numbered(std::string_view noun, const std::vector<int>& numbers) {
  std::vector<std::string> runs;
  for (std::size_t first = 0, last = 0; first < numbers.size(); first = ++last) {
    while (last + 1 < numbers.size() && numbers[last + 1] == numbers[last] + 1) ++last;
    runs.push_back(first == last ? std::to_string(numbers[first]) : format("{}-{}", numbers[first], numbers[last]));
  }
  return format("{}{} {}", noun, numbers.size() == 1 ? "" : "s", join(runs, ","));
}

std::string touched_objects(const Topology& topology, Level level, const std::vector<int>& threads) {
  std::vector<int> touched;
  int index = 0;
  for (const ThreadRange object : topology.objects(level)) {
    const auto first = std::ranges::lower_bound(threads, object.first);
    if (first != threads.end() && *first < object.end) touched.push_back(index);
    ++index;
  }
  return numbered(name_of(level), touched);
}

std::string picture_of(const Topology& topology, const std::vector<int>& threads) {
  std::string picture;
  for (const ThreadRange package : topology.objects(Level::package)) {
    std::vector<std::string> cores;
    for (const ThreadRange core : topology.objects(Level::core)) {
      if (!package.contains(core)) continue;
      std::string& marks = cores.emplace_back();
      for (int thread = core.first; thread < core.end; ++thread)
        marks += std::ranges::binary_search(threads, thread) ? 'B' : '.';
    }
    picture += "[" + join(cores, "/") + "]";
  }
  return picture;
}

std::string near_text(const Placement& placement, const Rank& rank) {
  return rank.device == 0 ? "" : ", near " + placement.devices[rank.device];
}

std::string slots_text(const Host& host) {
  std::string text = host.slots == Host::one_per_cpu ? "a slot for each CPU" : plural(host.slots, "slot");
  if (host.max_slots != max_ranks) text += format(" (at most {})", host.max_slots);
  return text;
}

std::string json_text(const nlohmann::json& value) {
  return value.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

}  // namespace

Binding describe_binding(const Topology& topology, const std::vector<int>& threads) {
  Binding binding;
  for (const int thread : threads) binding.pus.push_back(topology.threads[thread]);
  std::ranges::sort(binding.pus);
  binding.description = format("{}, {} ({})", touched_objects(topology, Level::package, threads),
                               touched_objects(topology, Level::core, threads), numbered("CPU", binding.pus));
  binding.picture = picture_of(topology, threads);
  return binding;
}

std::string bindings_text(const Placement& placement) {
  std::string text;
  for (std::size_t number = 0; number < placement.ranks.size(); ++number) {
    const Rank& rank = placement.ranks[number];
    const Binding& binding = placement.bindings[rank.binding];
    text += format("rank {} on {}{}: ", number, placement.hosts[rank.host].name, near_text(placement, rank));
    text += rank.binding == 0 ? "not bound\n" : format("{} bound to {}\n", binding.picture, binding.description);
  }
  return text;
}

std::string map_text(const Placement& placement) {
  std::vector<std::string> lines(placement.hosts.size());
  const std::size_t digits = std::to_string(placement.ranks.size() - 1).size();
  for (std::size_t number = 0; number < placement.ranks.size(); ++number) {
    const Rank& rank = placement.ranks[number];
    const Binding& binding = placement.bindings[rank.binding];
    lines[rank.host] += format(
        "  rank {:>{}}{}  {}{}\n", number, digits, placement.app_sizes.size() > 1 ? format("  app {}", rank.app) : "",
        rank.binding == 0 ? "not bound" : binding.picture + "  " + binding.description, near_text(placement, rank));
  }
  const auto hosts_used = std::ranges::count_if(placement.use, [](const HostUse& use) { return use.ranks > 0; });
  std::string text = format("{} on {}: {}\n", plural(std::ssize(placement.ranks), "rank"), plural(hosts_used, "host"),
                            placement.policy);
  for (std::size_t host = 0; host < lines.size(); ++host) {
    if (lines[host].empty()) continue;
    text += format("{}: {}, {}\n{}", placement.hosts[host].name, plural(placement.use[host].ranks, "rank"),
                   slots_text(placement.hosts[host]), lines[host]);
  }
  return text;
}

std::string allocation_text(const Placement& placement) {
  std::size_t width = 0;
  for (const Host& host : placement.hosts) width = std::max(width, host.name.size());
  std::string text = format("allocation of {}\n", plural(std::ssize(placement.hosts), "host"));
  for (std::size_t index = 0; index < placement.hosts.size(); ++index) {
    const Host& host = placement.hosts[index];
    text += format("  {:<{}}  {}, {} in use\n", host.name, width, slots_text(host), placement.use[index].ranks);
  }
  return text;
}

void write_map_json(const Placement& placement, FunctionRef<void(const std::string&)> write) {
  std::vector<std::string> hosts;
  std::vector<std::string> pus;
  std::vector<std::string> devices;
  for (const Host& host : placement.hosts) hosts.push_back(json_text(host.name));
  for (const Binding& binding : placement.bindings)
    pus.push_back(binding.pus.empty() ? "null" : json_text(binding.pus));
  for (const std::string& name : placement.devices)
    devices.push_back(name.empty() ? "" : ",\"device\":" + json_text(name));

  std::string text;
  for (std::size_t number = 0; number < placement.ranks.size(); ++number) {
    const Rank& rank = placement.ranks[number];
    text += format("{{\"rank\":{},\"app\":{},\"host\":{},\"pus\":{}{}}}\n", number, rank.app, hosts[rank.host],
                   pus[rank.binding], devices[rank.device]);
    if (text.size() >= 64 * KiB) write(std::exchange(text, {}));
  }
  write(text);
}

}  // namespace halyard::rmaps
