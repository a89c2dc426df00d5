#include "launcher/host/executable.h"

#include <unistd.h>

#include <cstdlib>
#include <filesystem>

#include "runtime/words.h"

namespace halyard::launcher {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> folders_to_search(const Program& program, const std::string& path) {
  std::vector<fs::path> folders;
  if (program.command[0].find('/') == std::string::npos) {
    const std::string list = program.search_path + ":" + path;
    for (const std::string_view folder : split(list, ":")) {
      if (!folder.empty()) folders.emplace_back(folder);
    }
  }
  folders.emplace_back(program.directory);
  folders.emplace_back(".");
  return folders;
}

}  // namespace

std::string current_directory() {
  std::error_code removed;
  return fs::current_path(removed);
}

std::string find_executable(const Program& program, const std::string& path) {
  const std::string& name = program.command[0];
  fs::path unusable;
  std::error_code missing;
  for (const fs::path& folder : folders_to_search(program, path)) {
    const fs::path candidate = folder / name;
    const fs::file_status status = fs::status(candidate, missing);
    if (fs::is_regular_file(status) && ::access(candidate.c_str(), X_OK) == 0) return fs::absolute(candidate);
    if (fs::exists(status) && unusable.empty() && !name.empty()) unusable = candidate;
  }
  if (!unusable.empty()) {
    const char* reason = fs::is_directory(unusable, missing) ? "is a folder" : "lacks execute permission";
    throw StartError(StartError::not_executable,
                     Error("cannot run '{}': {} {}", name, unusable.lexically_normal().string(), reason));
  }
  Error error("cannot find the program '{}'", name);
  if (name.starts_with('/')) throw StartError(StartError::not_found, error);
  const char* also = name.find('/') == std::string::npos ? "in PATH and " : "";
  throw StartError(StartError::not_found, std::move(error).note("looked {}in {}", also, program.directory));
}

std::string find_command(const std::string& name) {
  const char* path = std::getenv("PATH");
  return find_executable({.command = {name}, .directory = ".", .search_path = {}, .environment = {}},
                         path != nullptr ? path : "/usr/bin:/bin");
}

bool has_command(const std::string& name) {
  try {
    return !find_command(name).empty();
  } catch (const StartError&) {
    return false;
  }
}

}  // namespace halyard::launcher
