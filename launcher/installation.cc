#include "launcher/installation.h"

#include <cstdlib>
#include <filesystem>

#include "runtime/param/files.h"

namespace halyard::launcher {

Installation Installation::find() {
  namespace fs = std::filesystem;
  const fs::path bin = fs::read_symlink("/proc/self/exe").parent_path();
  const auto beside_bin = [&](const fs::path& folder) {
    return (bin / folder.lexically_relative(fs::path(configured.bin).lexically_normal())).lexically_normal().string();
  };
  const fs::path prefix = fs::path(configured.bin).lexically_normal().parent_path();
  const bool is_inside = !fs::path(configured_sysconfdir).lexically_relative(prefix).string().starts_with("..");
  return {.bin = bin.string(),
          .include = beside_bin(configured.include),
          .lib = beside_bin(configured.lib),
          .sysconf = is_inside ? beside_bin(configured_sysconfdir) : configured_sysconfdir};
}

void use_own_system_directory() { ::setenv(moved_sysconfdir_variable, Installation::find().sysconf.c_str(), 1); }

}  // namespace halyard::launcher
