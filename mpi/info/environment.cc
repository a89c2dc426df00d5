#include "mpi/info/environment.h"

#include <sys/utsname.h>

#include <cstdlib>
#include <fstream>

#include "mpi/api/arguments.h"
#include "mpi/api/info.h"
#include "mpi/env/state.h"

namespace halyard::mpi {
namespace {

// The handle is valid from the moment the library is loaded; the entries are found when first asked for.
[[gnu::constructor]] void predefine_environment() {
  auto* info = new Info;
  info->retain();
  predefine(*info, MPI_INFO_ENV);
}

std::vector<std::string> own_command_line() {
  std::vector<std::string> words;
  std::ifstream file("/proc/self/cmdline");
  for (std::string word; std::getline(file, word, '\0');) words.push_back(word);
  return words;
}

Info::Entries describe(const std::vector<std::string>& command_line, const JobInfo* job) {
  Info::Entries entries;
  const auto add = [&](const char* key, const std::string& value) {
    if (!value.empty()) entries.push_back({key, value.substr(0, MPI_MAX_INFO_VAL - 1)});
  };
  if (!command_line.empty()) add("command", command_line.front());
  std::string arguments;
  for (std::size_t index = 1; index < command_line.size(); ++index) {
    arguments += (index == 1 ? "" : " ") + command_line[index];
  }
  add("argv", arguments);
  if (utsname system{}; uname(&system) == 0) add("arch", system.machine);
  if (const Owned<char, std::free> directory{getcwd(nullptr, 0)}) add("wdir", directory.get());
  if (job != nullptr) {
    add("host", job->host_name);
    add("maxprocs", std::to_string(job->size));
  }
  return entries;
}

}  // namespace

const Info::Entries& environment_entries() {
  static auto& entries = *new Info::Entries;
  static bool knows_job = false;
  if (entries.empty() || (!knows_job && current_job() != nullptr)) {
    entries = describe(own_command_line(), current_job());
    knows_job = current_job() != nullptr;
  }
  return entries;
}

// The same arguments give the same keys at any time, so those that need a running job are left out.
Ref<Info> info_create_env(int argc, char** argv) {
  not_negative(argc, "argc", MPI_ERR_ARG);
  std::vector<std::string> command_line;
  for (int index = 0; argv != nullptr && index < argc; ++index) {
    command_line.emplace_back(not_null(argv[index], "a word of argv"));
  }
  return make_ref<Info>(describe(command_line.empty() ? own_command_line() : command_line, nullptr));
}

}  // namespace halyard::mpi
