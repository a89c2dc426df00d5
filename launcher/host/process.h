#pragma once

#include <sys/resource.h>
#include <sys/types.h>

#include <array>
#include <string>
#include <vector>

#include "launcher/command.h"
#include "runtime/owned.h"

namespace halyard::launcher {

/// Both ends are closed on exec.
struct Pipe {
  Pipe();

  Descriptor reader;
  Descriptor writer;
};

void make_nonblocking(const Descriptor& descriptor);

/// Lets this process open as many files as it may. Returns the limits that it started with, on every call.
rlimit raise_open_file_limit();

struct ProcessSetup {
  const std::string& file;
  const Words& command;
  const Words& environment;
  const std::string& directory;
  const std::vector<int>& cpus;  ///< Empty to inherit.
  std::array<int, 3> standard_streams;
  /// Otherwise it stays in this process's group, with its terminal, and is alone in getting signals from here.
  bool leads_group = true;
};

/// A child, leading a process group of its own. The group is killed when this object or this process goes, even by
/// SIGKILL.
class Process : Pinned {
 public:
  /// Returns once the program is running; throws if it could not be made to.
  explicit Process(const ProcessSetup& setup);
  ~Process();

  pid_t id() const { return id_; }
  void signal_group(int signal);
  bool has_group();
  /// To be called once the child has been waited for. Its own children may live on.
  void mark_reaped();

 private:
  const bool leads_group_;
  pid_t id_ = 0;
  bool reaped_ = false;
  bool group_gone_ = false;
  Descriptor lifeline_;
};

}  // namespace halyard::launcher
