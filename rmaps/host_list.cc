#include "rmaps/host_list.h"

#include <algorithm>

#include "rmaps/policy.h"
#include "runtime/text_file.h"
#include "runtime/words.h"

namespace halyard::rmaps {
namespace {

constexpr std::size_t max_name_length = 255;
constexpr int max_port = 65535;

/// Names go on a remote shell's command line, so nothing that could be an option or shell syntax gets through.
std::string checked_name(std::string_view what, std::string_view name) {
  const std::string letters = std::string(name_letters) + ".-:%";
  if (name.empty() || name.size() > max_name_length || name.starts_with('-') ||
      lower_case(name).find_first_not_of(letters) != std::string::npos) {
    throw Error("{} is not a {} name", quote(name), what);
  }
  return std::string(name);
}

/// Parts `host:N`. An IPv6 address has colons of its own, and needs brackets to be given a count.
std::pair<std::string_view, std::optional<std::string_view>> split_slots(std::string_view text) {
  if (const std::size_t close = text.find(']'); text.starts_with('[') && close != std::string_view::npos) {
    if (close + 1 == text.size()) return {text.substr(1, close - 1), std::nullopt};
    if (text[close + 1] == ':') return {text.substr(1, close - 1), text.substr(close + 2)};
  }
  const std::size_t colons = std::ranges::count(text, ':');
  if (colons == 1 || (colons < 7 && colons > 0 && text.find("::") == std::string_view::npos)) {
    return {trim(text.substr(0, text.find(':'))), trim(text.substr(text.find(':') + 1))};
  }
  return {text, std::nullopt};
}

std::string_view short_name(std::string_view name) { return name.substr(0, name.find('.')); }

int sum_within_limit(int first, int second) { return std::min(first + second, max_ranks); }

/// Reads `prefix=FOLDER` or `daemon="WORD ..."`.
std::vector<std::string> daemon_command(std::string_view key, std::string_view value) {
  std::optional<std::vector<std::string>> words = split_quoted(value);
  if (words && words->size() == 1 && key == "prefix") {
    if (!words->front().starts_with('/')) throw Error("prefix must be an absolute path, not {}", quote(value));
    return {words->front() + "/bin/halyardd"};
  }
  if (words && words->size() == 1) words = split_quoted(words->front());
  if (!words || words->empty()) throw Error("{} is empty, or leaves a quote open", key);
  return *words;
}

void apply_keyword(Host& host, std::string_view word) {
  const std::size_t equals = word.find('=');
  if (equals == std::string_view::npos) {
    throw Error("expected KEYWORD=VALUE after the host's name, as in slots=4, not {}", quote(word));
  }
  std::string key = lower_case(word.substr(0, equals));
  std::ranges::replace(key, '-', '_');
  const std::string_view value = word.substr(equals + 1);
  if (key == "slots" || key == "cpu" || key == "count") {
    if (host.slots != Host::one_per_cpu) throw Error("the slots of {} are given twice", host.name);
    host.slots = parse_count("slots", value, 0);
  } else if (key == "max_slots" || key == "slots_max") {
    host.max_slots = parse_count("max_slots", value, 0);
  } else if (key == "username" || key == "user") {
    host.user = checked_name("user", value);
  } else if (key == "port") {
    host.port = parse_integer<int>(value).value_or(0);
    if (host.port < 1 || host.port > max_port) throw Error("port must be from 1 to {}, not {}", max_port, quote(value));
  } else if (key == "prefix" || key == "daemon") {
    if (!host.daemon.empty()) throw Error("the daemon of {} is given twice", host.name);
    host.daemon = daemon_command(key, value);
  } else {
    throw Error("unknown keyword {}", quote(word.substr(0, equals)))
        .note("allowed: slots, max_slots, username, port, prefix, daemon");
  }
}

}  // namespace

std::vector<std::string> words_of_entry(std::string_view line) {
  constexpr std::string_view joints = "=:,";
  const auto is_joint = [&](char letter) { return joints.find(letter) != std::string_view::npos; };
  std::vector<std::string> words;
  const char* end_of_last = nullptr;
  char open_quote = 0;
  for (const std::string_view word : split(line, blanks)) {
    if (word.empty()) continue;
    if (open_quote != 0) {
      words.back().append(end_of_last, word.data());  // Inside quotes, with the blanks as they are.
    } else if (words.empty() || !(is_joint(words.back().back()) || is_joint(word.front()))) {
      words.emplace_back();
    }
    words.back() += word;
    end_of_last = word.data() + word.size();
    for (const char letter : word) {
      if (open_quote != 0 ? letter == open_quote : letter == '"' || letter == '\'')
        open_quote = open_quote != 0 ? '\0' : letter;
    }
  }
  return words;
}

void take_access(Host& known, const Host& mention) {
  if (!mention.user.empty()) known.user = mention.user;
  if (mention.port != 0) known.port = mention.port;
  if (!mention.daemon.empty()) known.daemon = mention.daemon;
}

/// The local host's key is empty.
std::string HostList::key_of(std::string_view name) const {
  const std::string key = lower_case(name);
  const std::string local = lower_case(local_host_);
  const bool is_local = key == "localhost" || key == "127.0.0.1" || key == "::1" || key == local ||
                        short_name(key) == local || key == short_name(local);
  return is_local ? "" : key;
}

std::optional<int> HostList::find(std::string_view name) const {
  const auto found = index_.find(key_of(name));
  return found == index_.end() ? std::nullopt : std::optional(found->second);
}

int HostList::add(Host host) {
  const auto [entry, is_new] = index_.try_emplace(key_of(host.name), hosts_.size());
  if (is_new) {
    if (hosts_.size() == max_hosts) throw Error("there are more hosts than the limit of {}", max_hosts);
    host.is_local = entry->first.empty();
    if (host.is_local) host.name = local_host_;
    hosts_.push_back(std::move(host));
  } else {
    const auto counted = [](int slots) { return slots == Host::one_per_cpu ? 1 : slots; };
    Host& known = hosts_[entry->second];
    known.slots = sum_within_limit(counted(known.slots), counted(host.slots));
    known.max_slots = sum_within_limit(known.max_slots, host.max_slots);
    take_access(known, host);
  }
  mentions_.push_back(entry->second);
  return entry->second;
}

Host HostList::parse_host(std::string_view text, int default_slots) const {
  Host host{.name = {}, .slots = default_slots};
  if (const std::size_t at = text.find('@'); at != std::string_view::npos) {
    host.user = checked_name("user", text.substr(0, at));
    text.remove_prefix(at + 1);
  }
  const auto [name, slots] = split_slots(text);
  if (slots) host.slots = slots == "*" || slots == "auto" ? Host::one_per_cpu : parse_count("slots", *slots, 0);
  if (name.starts_with("+n") || name.starts_with("+N")) {
    const std::optional<std::size_t> index = parse_integer<std::size_t>(name.substr(2));
    if (!index || *index >= hosts_.size()) {
      throw Error("{} names no host: the allocation has {}, counted from +n0", quote(name),
                  plural(std::ssize(hosts_), "host"));
    }
    host.name = hosts_[*index].name;
  } else {
    host.name = checked_name("host", name);
  }
  return host;
}

bool HostList::read_hostfile(const std::string& path) {
  const std::size_t mentions_before = mentions_.size();
  for_each_line("hostfile", path, Comments::anywhere, [&](const TextLine& line) {
    const std::vector<std::string> words = words_of_entry(line.text);
    Host host = parse_host(words.front(), Host::one_per_cpu);
    for (const std::string& word : std::span(words).subspan(1)) apply_keyword(host, word);
    if (host.slots == Host::one_per_cpu && host.max_slots != max_ranks) host.slots = host.max_slots;
    if (host.slots > host.max_slots) throw Error("slots={} is more than max_slots={}", host.slots, host.max_slots);
    add(std::move(host));
  });
  return mentions_.size() > mentions_before;
}

void HostList::read_option(std::string_view text, const HostList& allocation) {
  const std::size_t mentions_before = mentions_.size();
  for (const std::string_view item : split(text, ",")) {
    if (!item.empty()) add(allocation.parse_host(item, 1));
  }
  if (mentions_.size() == mentions_before) throw Error("the list names no host");
}

std::string HostList::summary() const {
  constexpr std::size_t shown = 8;
  std::vector<std::string> names;
  names.reserve(hosts_.size());
  for (const Host& host : hosts_) names.push_back(host.name);
  return join(names, ", ", shown);
}

}  // namespace halyard::rmaps
