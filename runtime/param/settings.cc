#include "runtime/param/settings.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <optional>

#include "runtime/error.h"
#include "runtime/param/files.h"
#include "runtime/param/value.h"
#include "runtime/words.h"

namespace halyard {
namespace {

constexpr std::string_view value_prefix = "OMPI_MCA_";
constexpr std::string_view launcher_value_prefix = "PRTE_MCA_";
/// Beside a value that mpirun hands on, this holds "SOURCE:PLACE=VALUE". The value is repeated so that the origin is
/// dropped if a script between mpirun and the program sets another.
constexpr std::string_view origin_prefix = "HALYARD_ORIGIN_";

const Param<std::string> parameter_files{{
    .name = "mca_base_param_files",
    .help = "Parameter files to read in place of the user's and the system's, separated by commas; the first wins",
    .level = 2,
    .synonyms = {"mca_param_files"},
}};

using Settings = std::vector<Setting>;

/// Within each list, the first of two settings with one source wins.
struct Sources {
  Settings given;
  std::optional<Settings> environment;
  std::optional<Settings> files;
};

Sources& sources() {
  static Sources all;
  return all;
}

void append(Settings& to, const Settings& more) { to.insert(to.end(), more.begin(), more.end()); }

std::optional<Origin> handed_on_origin(const Setting& setting) {
  const char* variable = std::getenv((std::string(origin_prefix) + setting.name).c_str());
  std::string_view text = variable ? variable : "";
  if (!text.ends_with("=" + setting.value)) return std::nullopt;
  text.remove_suffix(setting.value.size() + 1);
  for (const Source source : {Source::tune_file, Source::environment, Source::command_line}) {
    const std::string tag = format("{}:", static_cast<int>(source));
    if (text.starts_with(tag)) return Origin{source, std::string(text.substr(tag.size()))};
  }
  return std::nullopt;
}

/// A script that exports an unset shell variable leaves an empty value, which can be no number.
bool is_blank_number(const Setting& setting) {
  const Parameter* parameter = trim(setting.value).empty() ? find_parameter(setting.name) : nullptr;
  return parameter && parameter->description().type != Parameter::Type::string &&
         parameter->description().type != Parameter::Type::selection;
}

Settings read_variables(const std::vector<std::string_view>& assignments) {
  Settings settings;
  for (const std::string_view prefix : {value_prefix, launcher_value_prefix}) {
    for (const std::string_view text : assignments) {
      if (!text.starts_with(prefix) || text.find('=') == std::string_view::npos) continue;
      const std::string_view variable = text.substr(0, text.find('='));
      Setting setting{
          canonical_name(variable.substr(prefix.size())), std::string(text.substr(variable.size() + 1)), {}};
      setting.origin = handed_on_origin(setting).value_or(Origin{Source::environment, std::string(variable)});
      if (!is_blank_number(setting)) settings.push_back(std::move(setting));
    }
  }
  return settings;
}

Settings read_environment() {
  std::vector<std::string_view> assignments;
  for (char** entry = environ; entry && *entry; ++entry) assignments.emplace_back(*entry);
  return read_variables(assignments);
}

const Settings& environment() {
  if (!sources().environment) sources().environment = read_environment();
  return *sources().environment;
}

Settings read_files() {
  Settings settings;
  // As in Open MPI, a file that is not there is no error: lists are shared between hosts.
  const auto read = [&](const std::string& path, Source source) {
    if (::access(path.c_str(), F_OK) == 0) append(settings, read_parameter_file(path, source).settings);
  };
  const std::string system = system_directory();
  read(system + "/openmpi-mca-params-override.conf", Source::override_file);
  if (parameter_files.is_set()) {
    for (const std::string_view path : split(parameter_files.get(), ",:")) read(std::string(path), Source::user_file);
    return settings;
  }
  if (const char* home = std::getenv("HOME")) {
    read(std::string(home) + "/.openmpi/mca-params.conf", Source::user_file);
    read(std::string(home) + "/.prte/mca-params.conf", Source::user_file);
  }
  read(system + "/openmpi-mca-params.conf", Source::system_file);
  return settings;
}

const Settings& files() {
  if (!sources().files) sources().files = read_files();
  return *sources().files;
}

void keep_stronger(const Setting*& strongest, const Setting& candidate) {
  if (!strongest || candidate.origin.source > strongest->origin.source) strongest = &candidate;
}

void forget_values() {
  sources().files.reset();
  for (const Parameter* parameter : all_parameters()) parameter->forget();
}

}  // namespace

std::string canonical_name(std::string_view name) {
  constexpr std::string_view old_prefix = "btl_vader_";
  std::string lower = lower_case(name);
  return lower.starts_with(old_prefix) ? "btl_sm_" + lower.substr(old_prefix.size()) : lower;
}

bool answers_to(const Parameter& parameter, std::string_view canonical) {
  const auto& synonyms = parameter.description().synonyms;
  return parameter.name() == canonical || std::ranges::find(synonyms, canonical) != synonyms.end();
}

const Setting* strongest_setting(const Parameter& parameter) {
  const Setting* strongest = nullptr;
  const auto search = [&](const Settings& settings) {
    for (const Setting& setting : settings) {
      if (answers_to(parameter, setting.name)) keep_stronger(strongest, setting);
    }
  };
  search(sources().given);
  search(environment());
  if (!steers_sources(parameter)) search(files());
  return strongest;
}

const std::vector<Setting>& explicit_settings() { return sources().given; }

void set_from_command_line(std::string_view name, std::string_view value) {
  check_parameter_name(name);
  const Setting setting{canonical_name(name), std::string(value), {Source::command_line}};
  const Parameter* parameter = find_parameter(name);
  for (const Setting& earlier : sources().given) {
    const bool same = parameter ? answers_to(*parameter, earlier.name) : earlier.name == setting.name;
    if (same && earlier.origin.source == Source::command_line && earlier.value != value) {
      throw Error("parameter {} is given twice on the command line, as {} and as {}", name, quote(earlier.value),
                  quote(value));
    }
  }
  sources().given.push_back(setting);
  forget_values();
}

std::vector<std::string> read_tune_files(std::string_view paths) {
  std::vector<std::string> exports;
  for (const std::string_view path : split(paths, ",")) {
    const ParameterFile file = read_parameter_file(std::string(path), Source::tune_file);
    append(sources().given, file.settings);
    // Exports are applied in order, so the file that wins goes last.
    exports.insert(exports.begin(), file.exports.begin(), file.exports.end());
  }
  forget_values();
  return exports;
}

std::vector<Setting> settings_in(const std::vector<std::string>& assignments) {
  return read_variables({assignments.rbegin(), assignments.rend()});
}

void set_from_exports(const std::vector<std::string>& assignments) {
  append(sources().given, settings_in(assignments));
  forget_values();
}

bool steers_sources(const Parameter& parameter) { return &parameter == &parameter_files; }

void set_before_use(const Parameter& parameter, std::string_view value) {
  const Setting setting{parameter.name(), std::string(value), {Source::written}};
  parse_value(parameter.description(), value, setting.origin);
  std::erase_if(sources().given, [&](const Setting& earlier) { return earlier.name == setting.name; });
  sources().given.push_back(setting);
  parameter.forget();
}

std::vector<std::pair<std::string, std::string>> settings_for_ranks(const std::vector<Setting>& own) {
  std::map<std::string_view, const Setting*> by_name;
  for (const Settings* settings : {&own, &explicit_settings(), &environment()}) {
    for (const Setting& setting : *settings) keep_stronger(by_name[setting.name], setting);
  }
  std::vector<std::pair<std::string, std::string>> variables;
  for (const auto& [name, setting] : by_name) {
    const auto& [source, place] = setting->origin;
    variables.emplace_back(format("{}{}", value_prefix, name), setting->value);
    if (place == variables.back().first) continue;
    variables.emplace_back(format("{}{}", origin_prefix, name),
                           format("{}:{}={}", static_cast<int>(source), place, setting->value));
  }
  return variables;
}

void reset_settings() {
  sources() = {};
  forget_values();
}

}  // namespace halyard
