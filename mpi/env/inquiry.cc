#include <chrono>

#include "mpi/api/env.h"
#include "mpi/env/state.h"
#include "runtime/cpu.h"

namespace halyard::mpi {

void get_version(int& version, int& subversion) {
  version = MPI_VERSION;
  subversion = MPI_SUBVERSION;
}

void abi_get_version(int& abi_major, int& abi_minor) {
  abi_major = MPI_ABI_VERSION;
  abi_minor = MPI_ABI_SUBVERSION;
}

int get_library_version(std::span<char> version) { return copy_string("Halyard " HALYARD_VERSION, version); }

int get_processor_name(std::span<char> name) { return copy_string(current_job()->host_name, name); }

double wtime() { return static_cast<double>(now_ns()) * 1e-9; }

double wtick() {
  timespec resolution{};
  clock_getres(CLOCK_MONOTONIC, &resolution);
  return static_cast<double>(resolution.tv_sec) + static_cast<double>(resolution.tv_nsec) * 1e-9;
}

/// The standard has the library do nothing: the call is there for profilers to intercept.
void pcontrol(int /*level*/) {}

}  // namespace halyard::mpi
