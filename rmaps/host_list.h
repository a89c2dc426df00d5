#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "rmaps/host.h"

namespace halyard::rmaps {

/// Hosts in order of first mention, each once, whatever its letter case and whichever name the local host goes by.
class HostList {
 public:
  explicit HostList(std::string_view local_host) : local_host_(local_host) {}

  const std::vector<Host>& hosts() const { return hosts_; }
  Host& operator[](int index) { return hosts_[index]; }
  /// The host of each mention, in order.
  const std::vector<int>& mentions() const { return mentions_; }
  std::optional<int> find(std::string_view name) const;

  /// Returns the host's index. A host that is there already gains the slots; there a bare name counts as one.
  int add(Host host);

  /// Adds lines of `[user@]host[:N] [slots=N] [max_slots=N] ...`. Returns whether there were any.
  bool read_hostfile(const std::string& path);
  /// Adds `a:2,b`. `+nK` is host K of `allocation`.
  void read_option(std::string_view text, const HostList& allocation);

  /// Reads `[user@]host[:N]`, or `+nK[:N]` for host K of this list.
  Host parse_host(std::string_view text, int default_slots) const;
  /// The names, cut short, for messages.
  std::string summary() const;

 private:
  std::string key_of(std::string_view name) const;

  std::string local_host_;
  std::vector<Host> hosts_;
  std::vector<int> mentions_;
  std::unordered_map<std::string, int> index_;
};

/// Takes over whatever another mention of a host says about how to reach it.
void take_access(Host& known, const Host& mention);

/// The words of a line, where blanks in quotes or round `=`, `:` and `,` do not part words.
std::vector<std::string> words_of_entry(std::string_view line);

}  // namespace halyard::rmaps
