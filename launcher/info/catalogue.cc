#include "launcher/info/catalogue.h"

#include <sys/utsname.h>

#include <algorithm>
#include <tuple>

#include "launcher/installation.h"
#include "runtime/param/files.h"
#include "runtime/param/value.h"
#include "runtime/text.h"
#include "runtime/words.h"

namespace halyard::info {
namespace {

/// The second word of a name is its component in these frameworks. Elsewhere that holds only for these components.
constexpr std::string_view frameworks_of_components[] = {"btl", "coll", "osc"};
constexpr std::string_view other_components[] = {"dist", "rsh", "slurm", "ssh"};

Entry entry_for(const Parameter& parameter) {
  const std::vector<std::string_view> words = split(parameter.name(), "_");
  const bool has_component = words.size() > 2 && (std::ranges::count(frameworks_of_components, words[0]) > 0 ||
                                                  std::ranges::count(other_components, words[1]) > 0);
  Entry entry{&parameter, std::string(words[0]), has_component ? std::string(words[1]) : "base", true};
  if (entry.framework == "pml") entry.component = "ob1";  // Scripts know the one matching engine by that name.
  const Parameter* selection = find_parameter(entry.framework);
  if (entry.component != "base" && selection && selection->description().type == Parameter::Type::selection) {
    entry.selected = Selection(selection->value().text).allows(entry.component);
  }
  return entry;
}

}  // namespace

std::string Entry::value() const { return value_text(description(), parameter->value()); }

std::string Entry::default_value() const { return value_text(description(), description().default_value); }

std::string Entry::source() const {
  return parameter->origin().source == Source::environment ? "environment" : origin_text(parameter->origin());
}

std::string_view Entry::type() const {
  switch (description().type) {
    case Parameter::Type::boolean:
      return "bool";
    case Parameter::Type::integer:
    case Parameter::Type::enumeration:
      return "int";
    case Parameter::Type::size:
      return "size_t";
    default:
      return "string";
  }
}

std::vector<std::string> Entry::synonyms() const {
  std::vector<std::string> names(description().synonyms.begin(), description().synonyms.end());
  constexpr std::string_view renamed = "btl_sm_";
  if (parameter->name().starts_with(renamed)) names.push_back("btl_vader_" + parameter->name().substr(renamed.size()));
  return names;
}

std::vector<Entry> catalogue() {
  std::vector<Entry> entries;
  for (const Parameter* parameter : all_parameters()) entries.push_back(entry_for(*parameter));
  std::ranges::sort(entries, {}, [](const Entry& entry) {
    return std::tuple(entry.framework, entry.component != "base", entry.component, entry.parameter->name());
  });
  return entries;
}

std::vector<Fact> summary() {
  const launcher::Installation installation = launcher::Installation::find();
  utsname system{};
  ::uname(&system);
  return {
      {"Package", "package", "Halyard"},
      {"Halyard", "halyard:version:full", launcher::configured.version},
      {"MPI API", "mpi-api:version:full", "5.0.0"},
      {"Prefix", "path:prefix", installation.bin.substr(0, installation.bin.rfind('/'))},
      {"Bindir", "path:bindir", installation.bin},
      {"Libdir", "path:libdir", installation.lib},
      {"Incdir", "path:incdir", installation.include},
      {"Sysconfdir", "path:sysconfdir", system_directory()},
      {"Architecture", "config:arch", format("{}-{}", system.machine, lower_case(system.sysname))},
      {"Configure host", "config:host", launcher::configured.host_name},
      {"C compiler", "compiler:c:command", launcher::configured.c_compiler},
      {"C++ compiler", "compiler:cxx:command", launcher::configured.cxx_compiler},
      {"C bindings", "bindings:c", "yes"},
      {"Thread support", "option:threads", "posix (MPI_THREAD_MULTIPLE: yes)"},
  };
}

}  // namespace halyard::info
