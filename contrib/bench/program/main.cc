// The program that contrib/bench/run builds against each MPI. It answers in lines of JSON.

#include <sys/prctl.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <stdexcept>

#include "contrib/bench/program/case.h"
#include "contrib/bench/program/probe.h"
#include "contrib/bench/program/sampler.h"

namespace halyard::bench {
namespace {

using Arguments = std::vector<std::string>;

constexpr const char* kUsage =
    "usage: bench list\n"
    "       bench probe CPU CPU\n"
    "       mpirun -n RANKS bench run CPU CPU SCALE SAMPLE_SECONDS CASE...";

Cases all_cases() {
  Cases all;
  for (const auto family : {point_to_point_cases, datatype_cases, collective_cases, idle_cases}) {
    for (const Case& one : family()) all.push_back(one);
  }
  return all;
}

Cases named_cases(const Arguments& names) {
  const Cases all = all_cases();
  Cases named;
  for (const std::string& name : names) {
    const auto found = std::find_if(all.begin(), all.end(), [&](const Case& one) { return one.name == name; });
    if (found == all.end()) throw std::runtime_error("no case is named " + name + "; see `bench list`");
    named.push_back(*found);
  }
  return named;
}

void list_cases() {
  for (const Case& one : all_cases()) {
    std::printf(R"({"name": "%s", "unit": "%s", "job": "%s", "ranks": %d, "whole_command": %s, "hosts": %d, )"
                R"("tcp_rails": %d, "is_collective": %s})"
                "\n",
                one.name.c_str(), one.unit, one.job.name, one.job.ranks, one.job.whole_command ? "true" : "false",
                one.job.hosts, one.job.tcp_rails, one.is_collective ? "true" : "false");
  }
}

World start_mpi(const Job& job, Cpus cpus, double scale) {
  if (job.thread_multiple) {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_MULTIPLE, &provided);
    if (provided != MPI_THREAD_MULTIPLE) throw std::runtime_error("this MPI lacks MPI_THREAD_MULTIPLE");
  } else {
    MPI_Init(nullptr, nullptr);
  }
  World world{.scale = scale, .hosts = job.hosts};
  MPI_Comm_rank(MPI_COMM_WORLD, &world.rank);
  MPI_Comm_size(MPI_COMM_WORLD, &world.size);
  if (world.size == 2) {
    pin_to(cpus[world.rank]);
  } else {
    confine_to(cpus);
  }
  return world;
}

void run_case(const Case& one, const World& world, Sampler& sampler) {
  if (world.size != one.job.ranks) {
    throw std::runtime_error(one.name + " needs " + std::to_string(one.job.ranks) + " ranks, not " +
                             std::to_string(world.size));
  }
  const Reading reading = one.measure(world, sampler);
  if (one.job.whole_command) return;
  MPI_Barrier(MPI_COMM_WORLD);  // A reading is printed only when every rank has passed its checks.
  if (world.rank != 0) return;
  std::printf(R"({"case": "%s", "value": %.6g, "probes": [%.1f, %.1f]})"
              "\n",
              one.name.c_str(), reading.value, reading.probe_before, reading.probe_after);
  std::fflush(stdout);
}

void run_cases(const Cases& cases, Cpus cpus, double scale, double sample_seconds) {
  // Some launchers put ranks in process groups of their own, where a time-out would leave them spinning.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const World world = start_mpi(cases.front().job, cpus, scale);
  Sampler sampler{world, sample_seconds};
  for (const Case& one : cases) run_case(one, world, sampler);
  MPI_Finalize();
}

void dispatch(const Arguments& arguments) {
  const auto cpus = [&] { return Cpus{std::stoi(arguments[1]), std::stoi(arguments[2])}; };
  if (arguments.size() == 1 && arguments[0] == "list") {
    list_cases();
  } else if (arguments.size() == 3 && arguments[0] == "probe") {
    std::printf("%.1f\n", probe_cpus(cpus()));
  } else if (arguments.size() > 5 && arguments[0] == "run") {
    run_cases(named_cases({arguments.begin() + 5, arguments.end()}), cpus(), std::stod(arguments[3]),
              std::stod(arguments[4]));
  } else {
    throw std::runtime_error(kUsage);
  }
}

}  // namespace
}  // namespace halyard::bench

int main(int argc, char** argv) {
  try {
    halyard::bench::dispatch({argv + 1, argv + argc});
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "bench: %s\n", error.what());
    int initialized = 0;
    MPI_Initialized(&initialized);
    if (initialized) MPI_Abort(MPI_COMM_WORLD, 1);
    return 1;
  }
}
