#pragma once

#include <string>
#include <vector>

#include "runtime/param/settings.h"

namespace halyard {

extern const char* const configured_sysconfdir;
/// Set by Halyard's programs, which can tell where the installation is now, for themselves and their ranks.
inline constexpr const char* moved_sysconfdir_variable = "HALYARD_SYSCONFDIR";

/// Where the administrator's files are: OPAL_SYSCONFDIR, or else with the installation.
std::string system_directory();

struct ParameterFile {
  /// Last line first, since that one wins.
  std::vector<Setting> settings;
  /// A tune file's `-x` items.
  std::vector<std::string> exports;
};

/// Reads lines of `name = value`, and of `--mca name value` items. Only a tune file may hold `-x` items.
ParameterFile read_parameter_file(const std::string& path, Source source);

/// Throws unless the name has only letters, digits and underscores, as it must to travel in the environment.
void check_parameter_name(std::string_view name);

}  // namespace halyard
