#pragma once

#include <string>

namespace halyard::launcher {

/// Where Halyard's files are. Found from the running program's own location, so an installation can be moved.
struct Installation {
  static Installation find();

  std::string bin;
  std::string include;
  std::string lib;
};

/// What `configure` was given or found.
struct Configured {
  const char* version;
  const char* bin;
  const char* include;
  const char* lib;
  const char* c_compiler;
  const char* cxx_compiler;
};
extern const Configured configured;

}  // namespace halyard::launcher
