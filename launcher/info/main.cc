// halyard_info, also installed as ompi_info: what this installation is, and its parameters.

#include <algorithm>
#include <cstdio>
#include <optional>

#include "launcher/info/formats.h"
#include "launcher/installation.h"
#include "mpi/coll/tuned/rules.h"
#include "runtime/error.h"
#include "runtime/param/settings.h"
#include "runtime/words.h"

namespace halyard::info {
namespace {

constexpr const char* usage = R"(Usage: halyard_info [OPTION]...
Describes this installation of Halyard and its parameters. With no option, prints a summary.

What to show:
  --param FRAMEWORK COMPONENT  parameters; either word may be "all" or a list, as in --param btl self,sm
  -a, --all                    the summary and every parameter
  -l, --level N                only parameters up to level N: 1-3 for users, 4-6 tuners, 7-9 developers
  -t, --type TYPE              only parameters of one type: bool, int, size_t or string
  --show-unselected            also components that a selection leaves out, marked (-)
  -s, --selected-only          not those components (the default)
  --internal, --show-failed    add nothing: no parameter is hidden, and no component can fail to load
  --path NAME                  one folder: prefix, bindir, libdir, incdir, sysconfdir, or all
  -c, --config                 how Halyard was built
  --arch                       the architecture
  --hostname                   the host on which Halyard was built
  --check-rules FILE           what a rules file for collectives selects, or what is wrong with it
  -V, --version                the version
  -h, --help                   this text

Values to assume, as for mpirun:
  --mca NAME VALUE, --tune FILE[,FILE]

Format:
  --pretty-print               for reading (the default)
  --parsable, --parseable      mca:FRAMEWORK:COMPONENT:param:NAME:FIELD:VALUE, as in Open MPI
  --json                       one JSON object
  --markdown                   the manual's tables of parameters
)";

struct Query {
  /// Frameworks and components, each a list or "all".
  std::vector<std::pair<std::string, std::string>> parameters;
  /// The starts of the keys of the facts to show.
  std::vector<std::string> facts;
  bool summary = false;
  bool version = false;
  bool show_unselected = false;
  std::optional<int> level;
  std::string type;
  std::string (*format)(const Report&) = readable;
  /// If set, it is printed in place of a report.
  std::string text;
};

class Arguments {
 public:
  explicit Arguments(std::span<char*> words) : words_(words) {}

  /// Moves to the next option. Long ones take one dash or two, and their first value may follow `=`.
  bool next() {
    if (attached_) throw Error("{} takes no value", typed_);
    if (words_.empty()) return false;
    const std::string_view word = take();
    typed_ = word.substr(0, word.find('='));
    if (typed_.size() < word.size()) attached_ = word.substr(typed_.size() + 1);
    return true;
  }
  bool is(std::string_view name, std::string_view other = "") const {
    if (!typed_.starts_with('-')) return false;
    const std::string_view bare = typed_.substr(typed_.starts_with("--") ? 2 : 1);
    return !bare.empty() && (bare == name || bare == other);
  }
  std::string value(std::string_view what) {
    if (attached_) return std::string(*std::exchange(attached_, std::nullopt));
    if (words_.empty()) throw Error("{} needs {}", typed_, what);
    return take();
  }
  std::string_view typed() const { return typed_; }

 private:
  const char* take() { return std::exchange(words_, words_.subspan(1)).front(); }

  std::span<char*> words_;
  std::string_view typed_;
  std::optional<std::string_view> attached_;
};

bool read_filter(Arguments& option, Query& query) {
  if (option.is("param", "params")) {
    const std::string framework = option.value("a framework and a component, as in --param btl all");
    query.parameters.emplace_back(framework, option.value("a component after the framework, or all"));
  } else if (option.is("all", "a")) {
    query.summary = true;
    query.parameters.emplace_back("all", "all");
  } else if (option.is("level", "l")) {
    const std::string level = option.value("a level from 1 to 9");
    query.level = parse_integer<int>(level).value_or(0);
    if (query.level < 1 || query.level > 9) throw Error("the level must be from 1 to 9, not {}", quote(level));
  } else if (option.is("type", "t")) {
    query.type = option.value("a type");
    if (query.type != "bool" && query.type != "int" && query.type != "size_t" && query.type != "string") {
      throw Error("the type must be bool, int, size_t or string, not {}", quote(query.type));
    }
  } else if (option.is("show-unselected") || option.is("selected-only", "s")) {
    query.show_unselected = option.is("show-unselected");
  } else {
    return option.is("internal", "show-failed");
  }
  return true;
}

bool read_fact(Arguments& option, Query& query) {
  if (option.is("path")) {
    const std::string name = option.value("a folder's name, or all");
    query.facts.push_back(name == "all" ? "path:" : "path:" + name);
  } else if (option.is("config", "c")) {
    query.facts.insert(query.facts.end(), {"config:", "compiler:", "bindings:", "option:"});
  } else if (option.is("arch")) {
    query.facts.emplace_back("config:arch");
  } else if (option.is("hostname")) {
    query.facts.emplace_back("config:host");
  } else if (option.is("version", "V")) {
    query.version = true;
    query.facts.emplace_back("halyard:version:");
  } else if (option.is("check-rules")) {
    query.text = describe(mpi::coll::tuned::read_rules(option.value("a rules file")));
  } else if (option.is("help", "h")) {
    query.text = usage;
  } else {
    return false;
  }
  return true;
}

Query read_command_line(Arguments option) {
  Query query;
  while (option.next()) {
    if (read_filter(option, query) || read_fact(option, query)) continue;
    if (option.is("mca", "gmca") || option.is("omca", "prtemca")) {
      const std::string name = option.value("a name and a value");
      set_from_command_line(name, option.value("a name and a value"));
    } else if (option.is("tune")) {
      // A tune file's variables are for ranks, and there are none here.
      static_cast<void>(read_tune_files(option.value("a file")));
    } else if (option.is("pretty-print")) {
      query.format = readable;
    } else if (option.is("parsable", "parseable")) {
      query.format = parsable;
    } else if (option.is("json")) {
      query.format = json;
    } else if (option.is("markdown")) {
      query.format = markdown;
    } else {
      throw Error("unknown option {}", quote(option.typed())).note("halyard_info --help lists the options");
    }
  }
  if (query.version && query.format == readable) query.text = format("Halyard {}\n", launcher::configured.version);
  const bool implies_parameters = query.level || !query.type.empty() || query.format == markdown;
  if (query.parameters.empty() && implies_parameters) query.parameters.emplace_back("all", "all");
  query.summary |= query.parameters.empty() && query.facts.empty();
  return query;
}

bool lists(std::string_view list, std::string_view name) {
  return std::ranges::any_of(split(list, ","),
                             [&](std::string_view item) { return item == "all" || canonical_component(item) == name; });
}

/// An unknown component just shows nothing, since scripts ask in order to learn whether it is there.
void check_frameworks(const Query& query, const std::vector<Entry>& entries) {
  std::vector<std::string> known;
  for (const Entry& entry : entries) {
    if (known.empty() || known.back() != entry.framework) known.push_back(entry.framework);
  }
  for (const auto& [frameworks, components] : query.parameters) {
    for (const std::string_view name : split(frameworks, ",")) {
      if (std::ranges::none_of(known, [&](const std::string& framework) { return lists(name, framework); })) {
        throw Error("there is no framework {}", quote(name)).note("frameworks: {}", join(known));
      }
    }
  }
}

std::vector<Fact> chosen_facts(const Query& query) {
  std::vector<Fact> all = summary();
  std::vector<Fact> chosen;
  for (const std::string& start : query.facts) {
    const std::size_t before = chosen.size();
    std::ranges::copy_if(all, std::back_inserter(chosen),
                         [&](const Fact& fact) { return fact.key.starts_with(start); });
    if (chosen.size() == before) throw Error("there is no {}", quote(start)).note("--path all lists the folders");
  }
  return query.summary ? all : chosen;
}

Report answer(const Query& query) {
  const std::vector<Entry> entries = catalogue();
  check_frameworks(query, entries);
  Report report{chosen_facts(query), {}, {}};
  const Entry* previous = nullptr;
  for (const Entry& entry : entries) {
    if (!entry.selected && !query.show_unselected) continue;
    const bool is_new = !previous || previous->framework != entry.framework || previous->component != entry.component;
    previous = &entry;
    if (query.summary && is_new && entry.component != "base") report.components.push_back(entry);
    const bool asked_for = std::ranges::any_of(query.parameters, [&](const auto& wanted) {
      return lists(wanted.first, entry.framework) && lists(wanted.second, entry.component);
    });
    const bool has_type = query.type.empty() || query.type == entry.type();
    if (asked_for && has_type && entry.description().level <= query.level.value_or(9))
      report.parameters.push_back(entry);
  }
  return report;
}

void run(std::span<char*> words) {
  launcher::use_own_system_directory();
  Query query = read_command_line(Arguments(words));
  if (query.text.empty()) {
    for (const std::string& warning : check_settings())
      std::fprintf(stderr, "halyard_info: warning: %s\n", warning.c_str());
    query.text = query.format(answer(query));
  }
  if (std::fputs(query.text.c_str(), stdout) < 0 || std::fflush(stdout) != 0) throw system_error("write the output");
}

}  // namespace
}  // namespace halyard::info

int main(int argc, char** argv) {
  try {
    halyard::info::run({argv + 1, argv + argc});
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "halyard_info: %s\n", error.what());
    return 1;
  }
}
