// Times the mapper on hosts of 128 cores, from reading the hostfile to having every rank's line of JSON.
// Usage: rmaps_benchmark HOSTS RANKS_PER_HOST [MAP_BY]

#include <sys/mman.h>
#include <sys/resource.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>

#include "rmaps/display.h"
#include "runtime/error.h"
#include "runtime/owned.h"

namespace halyard::rmaps {
namespace {

double seconds() { return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count(); }

long peak_megabytes() {
  rusage usage{};
  ::getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss / 1024;
}

void measure(int hosts, int slots, const char* map_by) {
  const Descriptor hostfile(::memfd_create("hosts", 0));
  for (int host = 0; host < hosts; ++host) ::dprintf(hostfile.get(), "n%d slots=%d\n", host, slots);
  ::setenv("HWLOC_SYNTHETIC", "package:2 numa:4 core:16 pu:2", 1);

  const double start = seconds();
  const Request request =
      make_request({.apps = {{.hostfiles = {format("/proc/self/fd/{}", hostfile.get())}}}, .map_by = map_by});
  const Topology topology = load_topology(request.detail());
  const Placement placement = place(request, [&](const Host&) -> const Topology& { return topology; });
  std::printf("%zu ranks on %d hosts, %s\n", placement.ranks.size(), hosts, placement.policy.c_str());
  std::printf("  placed     %.3f s  %ld MB\n", seconds() - start, peak_megabytes());
  std::size_t size = 0;
  write_map_json(placement, [&](const std::string& text) { size += text.size(); });
  std::printf("  with JSON  %.3f s  %ld MB (%zu bytes of text)\n", seconds() - start, peak_megabytes(), size);
}

}  // namespace
}  // namespace halyard::rmaps

int main(int argc, char** argv) try {
  using halyard::rmaps::parse_count;
  if (argc < 3) throw halyard::Error("usage: rmaps_benchmark HOSTS RANKS_PER_HOST [MAP_BY]");
  halyard::rmaps::measure(parse_count("HOSTS", argv[1]), parse_count("RANKS_PER_HOST", argv[2]),
                          argc > 3 ? argv[3] : "");
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
