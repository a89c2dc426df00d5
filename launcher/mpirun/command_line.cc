#include "launcher/mpirun/command_line.h"

#include <algorithm>
#include <span>

#include "launcher/mpirun/options.h"
#include "runtime/text_file.h"
#include "runtime/words.h"

namespace halyard::launcher {
namespace {

Error unknown_option(const std::string& word) {
  std::vector<std::string_view> known;
  for (const OptionGroup& group : option_groups()) {
    for (const Option& option : group.options) {
      for (const std::string_view spelling : spellings(option)) known.push_back(spelling);
    }
  }
  return Error("unknown option {}", quote(word)).note("the nearest is {}; --help lists them all", nearest(word, known));
}

/// Reads the words of the command line, or of one line of an appfile.
class Parser {
 public:
  Parser(Invocation& invocation, std::span<const std::string> words) : invocation_(invocation), rest_(words) {}

  void read_contexts() {
    do {
      if (invocation_.apps.size() == max_programs) throw Error("a job can have at most {} programs", max_programs);
      invocation_.apps.emplace_back();
      while (!rest_.empty() && rest_[0].starts_with('-') && !skip("--")) read_option();
      while (!rest_.empty() && rest_[0] != ":") invocation_.apps.back().command.push_back(take());
    } while (skip(":"));
  }

 private:
  const std::string& take() { return std::exchange(rest_, rest_.subspan(1))[0]; }

  bool skip(std::string_view word) {
    const bool found = !rest_.empty() && rest_[0] == word;
    if (found) take();
    return found;
  }

  /// Takes a word, and what follows it if that is a detached "= value".
  std::string take_joined() {
    std::string word = take();
    if (rest_.empty() || !rest_[0].starts_with('=')) return word;
    word += take();
    if (word.ends_with('=') && !rest_.empty()) word += take();
    return word;
  }

  void read_option() {
    const std::string word = take_joined();
    // A value may be attached: --map-by=core, or -n4.
    const std::size_t name_end = std::min(word.find_first_of("=0123456789"), word.size());
    const std::string spelling = word.substr(0, name_end);
    const std::string name = spelling.substr(spelling.starts_with("--") ? 2 : 1);
    const Option* option = find_option(name);
    if (option == nullptr) option = find_option(lower_case(name));
    if (option == nullptr) throw unknown_option(word);
    if (option->apply == nullptr) throw Error("{} is not supported", spelling).note("{}", option->help);

    std::string_view attached = std::string_view(word).substr(name_end);
    if (attached.starts_with('=')) attached.remove_prefix(1);
    const Words values = take_values(*option, spelling, attached);
    invocation_.option = spelling;
    for (const std::string& value : values) invocation_.option += " " + quote(value);
    try {
      option->apply(invocation_, values);
    } catch (const Error& error) {
      throw Error("{}: {}", spelling, error.what());
    }
  }

  Words take_values(const Option& option, const std::string& spelling, std::string_view attached) {
    const std::size_t wanted = option.values.empty() ? 0 : split(option.values, " ").size();
    Words values;
    if (!attached.empty()) values.emplace_back(attached);
    if (values.size() > wanted) throw Error("{} takes no value", spelling);
    while (values.size() < wanted) {
      // NAME VALUE may come as NAME=VALUE.
      if (const std::size_t equals = values.empty() ? std::string::npos : values[0].find('=');
          equals != std::string::npos) {
        return {values[0].substr(0, equals), values[0].substr(equals + 1)};
      }
      if (rest_.empty()) throw Error("{} needs {}", spelling, option.values);
      values.push_back(take_joined());
    }
    return values;
  }

  Invocation& invocation_;
  std::span<const std::string> rest_;
};

void check_programs(std::span<const AppContext> apps) {
  for (const AppContext& app : apps) {
    if (!app.command.empty()) continue;
    throw Error("no program to run{}", apps.size() > 1 ? " on one side of a ':'" : "")
        .note("as in: mpirun -n 4 ./program; --help lists the options");
  }
}

/// The options beside --app hold for each line that does not say otherwise.
void inherit(AppContext& app, const AppContext& outer) {
  if (app.placement.count.empty()) app.placement.count = outer.placement.count;
  if (app.placement.hosts.empty()) app.placement.hosts = outer.placement.hosts;
  if (app.placement.hostfiles.empty()) app.placement.hostfiles = outer.placement.hostfiles;
  if (app.directory.empty()) app.directory = outer.directory;
  if (app.search_path.empty()) app.search_path = outer.search_path;
  app.exports.insert(app.exports.begin(), outer.exports.begin(), outer.exports.end());
}

void read_appfile(Invocation& invocation) {
  if (invocation.apps.size() > 1 || !invocation.apps[0].command.empty()) {
    throw Error("--app names the programs, so the command line cannot also");
  }
  const AppContext outer = std::exchange(invocation.apps, {})[0];
  const std::string path = std::exchange(invocation.appfile, "");
  for_each_line("appfile", path, Comments::between_words, [&](const TextLine& line) {
    const std::size_t earlier = invocation.apps.size();
    Parser(invocation, line.words()).read_contexts();
    if (!invocation.appfile.empty()) throw Error("an appfile cannot name another");
    check_programs(std::span(invocation.apps).subspan(earlier));
  });
  if (invocation.apps.empty()) throw Error("appfile {} names no program", path);
  for (AppContext& app : invocation.apps) inherit(app, outer);
}

void check_output(const OutputOptions& output) {
  if (!output.directory.empty() && !output.file_prefix.empty()) throw Error("--output takes dir= or file=, not both");
  if (!output.copy_to_console && output.directory.empty() && output.file_prefix.empty()) {
    throw Error("--output with :nocopy needs dir= or file=, or the output would go nowhere");
  }
}

}  // namespace

Invocation parse_command_line(const Words& arguments) {
  Invocation invocation;
  Parser(invocation, arguments).read_contexts();
  if (invocation.purpose == Invocation::Purpose::help || invocation.purpose == Invocation::Purpose::version) {
    return invocation;
  }
  if (!invocation.appfile.empty()) read_appfile(invocation);
  check_programs(invocation.apps);
  check_output(invocation.job.output);
  return invocation;
}

}  // namespace halyard::launcher
