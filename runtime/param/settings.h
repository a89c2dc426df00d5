#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "runtime/param/param.h"

// The sources of parameters' values. mpirun calls, in this order and before it reads any parameter:
// `set_from_command_line` and `read_tune_files` for each such option, `set_from_exports`, then `check_settings`. It
// gives each rank `settings_for_ranks`. Parameter files are not handed on: each process reads those of its own host.
namespace halyard {

/// One "name = value" from any source. The name is canonical, but perhaps that of no parameter.
struct Setting {
  std::string name;
  std::string value;
  Origin origin;
};

/// Records `--mca NAME VALUE`. Throws if the name already has another value there.
void set_from_command_line(std::string_view name, std::string_view value);

/// Records `--tune FILE[,FILE]`; earlier files win. Returns the files' `-x` items, each "NAME" or "NAME=VALUE".
[[nodiscard]] std::vector<std::string> read_tune_files(std::string_view paths);

/// The settings among variables, each "NAME=VALUE", that are set in this order. The one that wins comes first.
std::vector<Setting> settings_in(const std::vector<std::string>& assignments);

/// Records variables that the command line gives to every rank. They count as environment, and beat the inherited one.
void set_from_exports(const std::vector<std::string>& assignments);

/// Whether it is the parameter that says where the others' values come from, and so is used before any other.
bool steers_sources(const Parameter& parameter);

/// Gives a parameter of scope `startup` a value that beats every source. The caller knows that nothing has acted on the
/// old one. Throws if the value is bad.
void set_before_use(const Parameter& parameter, std::string_view value);

/// Throws if any parameter has a bad value. Returns a warning for each name on the command line or in a tune file that
/// no parameter has. It knows the parameters that are linked in: see ALL_PARAMETERS in launcher/info/Makefile.inc.
/// Settings that only some ranks get are checked alike.
[[nodiscard]] std::vector<std::string> check_settings(const std::vector<Setting>& for_some_ranks = {});

/// Environment variables, as name and value, that give a rank on any host this process's command line, tune files
/// and environment, each value with its origin. `own` is what the ranks' program adds to the environment.
std::vector<std::pair<std::string, std::string>> settings_for_ranks(const std::vector<Setting>& own = {});

/// Drops the command line and tune files, and makes every parameter read the environment and the files again.
void reset_settings();

/// The setting that gives the parameter its value, or null.
const Setting* strongest_setting(const Parameter& parameter);

/// The settings from the command line and from tune files.
const std::vector<Setting>& explicit_settings();

/// In lower case, with `btl_vader_` read as `btl_sm_`.
std::string canonical_name(std::string_view name);
bool answers_to(const Parameter& parameter, std::string_view canonical);

}  // namespace halyard
