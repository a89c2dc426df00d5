#pragma once

#include <string>

namespace halyard::launcher {

/// Where Halyard's files are. Found from the running program's own location, so an installation can be moved.
struct Installation {
  static Installation find();

  std::string bin;
  std::string include;
  std::string lib;
  /// It moves with the rest only if it was configured inside the prefix.
  std::string sysconf;
};

/// Makes this process and its children read the system's parameter files from this installation.
void use_own_system_directory();

/// What `configure` was given or found.
struct Configured {
  const char* version;
  const char* bin;
  const char* include;
  const char* lib;
  const char* c_compiler;
  const char* cxx_compiler;
  const char* host_name;
};
extern const Configured configured;

}  // namespace halyard::launcher
