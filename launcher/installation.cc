#include "launcher/installation.h"

#include <filesystem>

namespace halyard::launcher {

Installation Installation::find() {
  namespace fs = std::filesystem;
  const fs::path bin = fs::read_symlink("/proc/self/exe").parent_path();
  const auto beside_bin = [&](const fs::path& folder) {
    return (bin / folder.lexically_relative(fs::path(configured.bin).lexically_normal())).lexically_normal().string();
  };
  return {.bin = bin.string(), .include = beside_bin(configured.include), .lib = beside_bin(configured.lib)};
}

}  // namespace halyard::launcher
