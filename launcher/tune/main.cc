// halyard_tune: an MPI program that times the collectives' algorithms, and writes a rules file.

#include <mpi.h>

#include <cstdio>
#include <map>

#include "launcher/tune/contest.h"
#include "launcher/tune/rules_file.h"
#include "launcher/tune/steering.h"
#include "runtime/error.h"
#include "runtime/words.h"

namespace halyard::tune {
namespace {

int size_of(MPI_Comm comm) {
  int size = 0;
  MPI_Comm_size(comm, &size);
  return size;
}

bool is_first_rank() {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank == 0;
}

void say(const std::string& line) {
  if (is_first_rank()) std::puts(line.c_str());
}

void complain(const std::exception& error) { std::fprintf(stderr, "halyard_tune: %s\n", error.what()); }

/// Tells every rank whether the step succeeded at the first, which alone takes it.
bool first_rank_does(FunctionRef<void()> step) {
  int succeeded = 1;
  try {
    if (is_first_rank()) step();
  } catch (const std::exception& error) {
    complain(error);
    succeeded = 0;
  }
  MPI_Bcast(&succeeded, 1, MPI_INT, 0, MPI_COMM_WORLD);
  return succeeded != 0;
}

tuned::Distribution distribution_of_world() {
  MPI_Comm host = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
  int most_on_a_host = size_of(host);
  MPI_Comm_free(&host);
  MPI_Allreduce(MPI_IN_PLACE, &most_on_a_host, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
  if (most_on_a_host == size_of(MPI_COMM_WORLD)) return tuned::Distribution::single_node;
  return most_on_a_host == 1 ? tuned::Distribution::one_per_node : tuned::Distribution::any;
}

std::string describe(const Trial& trial, const Verdict& verdict) {
  const tuned::CollectiveEntry& collective = tuned::entry_of(trial.collective);
  const bool is_sized = trial.bytes.max != tuned::Interval::unbounded;
  std::string method(collective.find(verdict.best.algorithm)->name);
  if (verdict.best.fanout != 0) method += format(", fan-out {}", verdict.best.fanout);
  if (verdict.best.segment != 0) method += format(", segments of {}k", verdict.best.segment / KiB);
  return format("{:20} {:>9} {:11.2f} {:6.2f}  {}  {}", collective.name,
                is_sized ? std::to_string(trial.counts.back() * sizeof(double)) : "any", verdict.default_seconds * 1e6,
                verdict.ratio, verdict.wins ? "yes " : "no  ", method);
}

/// The rules of each collective that there was time for.
using Findings = std::map<tuned::Collective, std::vector<tuned::Rule>>;

Findings run_trials(const Options& options, int ranks) {
  const std::vector<Trial> trials = plan_trials(options, ranks);
  say(format("Timing {} on {} ranks, for at most {} s.", plural(std::ssize(trials), "case"), ranks, options.seconds));
  say(format("{:7} {:20} {:>9} {:>11} {:>6}  {}  {}", "", "collective", "block", "default/us", "ratio", "rule",
             "best algorithm"));
  const auto budget = static_cast<double>(options.seconds);
  Stopwatch stopwatch(budget);
  Findings findings;
  for (std::size_t done = 0; done < trials.size(); ++done) {
    const Trial& trial = trials[done];
    // Half is held back, since a contest of large messages takes longer than its share however short that is.
    const double share = stopwatch.seconds_left() / static_cast<double>(trials.size() - done) / 2;
    const auto verdict = hold_contest(trial, ranks, share, stopwatch);
    if (!verdict) {
      say(format("The time is up. The last {} of the cases get no rule; --seconds allows more.", trials.size() - done));
      break;
    }
    say(format("{:3}/{:<3} {}", done + 1, trials.size(), describe(trial, *verdict)));
    std::vector<tuned::Rule>& rules = findings[trial.collective];
    if (verdict->wins) append_rule(rules, {trial.bytes, verdict->best});
  }
  return findings;
}

bool tune(int argc, char** argv) {
  const int ranks = size_of(MPI_COMM_WORLD);
  Options options;
  std::optional<RulesFile> file;
  // The first rank finds any mistake, so that it is reported once.
  const bool can_start = first_rank_does([&] {
    options = read_options(argc, argv);
    if (options.wants_help) return void(std::fputs(usage, stdout));
    if (ranks == 1)
      throw Error("one rank has nothing to tune").note("start halyard_tune with mpirun, as your program is");
    file.emplace(options);
  });
  if (!can_start) return false;
  if (!is_first_rank()) options = read_options(argc, argv);
  if (options.wants_help) return true;

  const tuned::Distribution distribution = distribution_of_world();
  const Findings findings = run_trials(options, ranks);
  return first_rank_does([&] {
    if (findings.empty()) throw Error("nothing was timed, so nothing is written");
    std::int64_t total = 0;
    for (const auto& [collective, rules] : findings) {
      file->set(collective, {{ranks, ranks}, distribution, rules});
      total += std::ssize(rules);
    }
    file->write();
    say(format("Wrote {} for {} ranks. Use with: mpirun --mca coll_tuned_dynamic_rules_filename {}",
               plural(total, "rule"), ranks, file->path()));
  });
}

}  // namespace
}  // namespace halyard::tune

int main(int argc, char** argv) {
  try {
    int provided = 0;
    // If a bad parameter keeps MPI_T from starting, MPI_Init says which.
    if (MPI_T_init_thread(MPI_THREAD_SINGLE, &provided) == MPI_SUCCESS) halyard::tune::clear_steering();
    MPI_Init(&argc, &argv);
    const bool succeeded = halyard::tune::tune(argc, argv);
    MPI_Finalize();
    MPI_T_finalize();
    return succeeded ? 0 : 1;
  } catch (const std::exception& error) {
    halyard::tune::complain(error);
    MPI_Abort(MPI_COMM_WORLD, 1);
    return 1;
  }
}
