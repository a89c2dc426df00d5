#pragma once

#include <string>

#include "launcher/host/plan.h"
#include "runtime/error.h"

namespace halyard::launcher {

/// A program that cannot be run, with the status that a shell would give for it.
class StartError : public Error {
 public:
  enum Status { not_executable = 126, not_found = 127 };

  StartError(Status status, Error error) : Error(std::move(error)), status_(status) {}
  int status() const { return status_; }

 private:
  int status_;
};

/// Empty if it has been removed.
std::string current_directory();

/// The absolute path of a program's file. A bare name is looked for in the program's own search path, in `path`, in its
/// working directory and in this process's; a relative one in the last two.
std::string find_executable(const Program& program, const std::string& path);

/// The same for a tool of the launcher's, from this process's PATH.
std::string find_command(const std::string& name);
bool has_command(const std::string& name);

}  // namespace halyard::launcher
