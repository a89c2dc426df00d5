#include "launcher/host/host.h"

#include <fcntl.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>

#include "launcher/host/executable.h"

namespace halyard::launcher {
namespace {

using namespace std::chrono_literals;

/// How long the ranks' children may run on after the last rank has gone: time for a `tee` to finish.
constexpr auto straggler_time = 1s;

std::size_t index_of(Stream stream) { return static_cast<std::size_t>(stream); }

void reserve_descriptors(const HostPlan& plan) {
  constexpr rlim_t own_use = 32;
  constexpr rlim_t per_rank = 4;  // stdout, stderr, the lifeline and the PMIx socket
  const rlim_t limit = raise_open_file_limit().rlim_max;
  const Descriptor lowest_free(::dup(STDERR_FILENO));
  rlim_t needed = own_use + (lowest_free ? lowest_free.get() : limit);
  for (const LocalRank& rank : plan.ranks) needed += per_rank + (rank.takes_input ? 1 : 0);
  // PMIx stops accepting ranks for good when it runs out of descriptors, so the job would hang.
  if (needed > limit) {
    throw Error("{} ranks on one host need {} open files, and the limit is {}", plan.ranks.size(), needed, limit)
        .note("raise 'ulimit -Hn', or start fewer ranks");
  }
  // Once a process has threads, each doubling of its descriptor table stalls it for an RCU grace period, about 10 ms.
  const Descriptor highest(::fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, static_cast<int>(needed - 1)));
}

bool can_enter(const std::string& directory) { return ::access((directory + "/").c_str(), X_OK) == 0; }

/// mpirun's own directory may be on a disk that this host does not have.
void settle_directory(Program& program) {
  if (can_enter(program.directory)) return;
  const Error failure = system_error("use the working directory " + program.directory);
  const char* home = std::getenv("HOME");
  const bool is_on_this_host = program.directory == current_directory();
  if (program.needs_directory || is_on_this_host || home == nullptr || !can_enter(home)) throw Error(failure);
  program.directory = home;
}

}  // namespace

Host::Host(EventLoop& loop, Reaper& reaper, HostPlan plan, Report report)
    : loop_(loop),
      reaper_(reaper),
      plan_(std::move(plan)),
      report_(std::move(report)),
      straggler_timer_(loop, [this] { end_stragglers(); }),
      kill_timer_(loop, [this] { kill(); }) {}

bool Host::attempt(FunctionRef<void()> step) {
  try {
    step();
    return true;
  } catch (const StartError& error) {
    report_(Failed{error.status(), error.what()});
  } catch (const Error& error) {
    report_(Failed{1, error.what()});
  }
  return false;
}

void Host::prepare() {
  const auto steps = [this] {
    reserve_descriptors(plan_);
    find_programs();
    server_ = std::make_unique<PmixServer>(loop_, plan_, report_);
  };
  if (attempt(steps)) report_(Prepared{});
}

void Host::find_programs() {
  for (const LocalRank& rank : plan_.ranks) {
    if (rank.program >= std::ssize(plan_.programs)) throw Error("the job has no program {}", rank.program);
    if (programs_.contains(rank.program)) continue;
    Program& program = plan_.programs[rank.program];
    settle_directory(program);
    PreparedProgram& prepared = programs_[rank.program];
    prepared.environment = program_environment(plan_, program);
    prepared.file = find_executable(program, prepared.environment.get("PATH"));
  }
}

void Host::start() {
  if (phase_ != Phase::waiting || !server_) return;
  phase_ = Phase::running;
  if (attempt([this] { start_ranks(); })) ask_for_input();
  finish_if_done();
}

void Host::start_ranks() {
  const Descriptor no_input(::open("/dev/null", O_RDONLY | O_CLOEXEC));
  if (!no_input) throw system_error("open /dev/null");
  for (std::size_t local_rank = 0; local_rank < plan_.ranks.size(); ++local_rank) {
    start_rank(local_rank, programs_.at(plan_.ranks[local_rank].program), no_input.get());
  }
  owes_input_report_ = !inputs_.empty();
}

void Host::start_rank(std::size_t local_rank, const PreparedProgram& prepared, int no_input) {
  const LocalRank& planned = plan_.ranks[local_rank];
  const Program& program = plan_.programs[planned.program];
  Environment environment = rank_environment(prepared.environment, plan_, local_rank);
  server_->admit(planned.rank, environment);

  Rank& rank = ranks_.emplace_back();
  rank.number = planned.rank;
  Descriptor in;
  if (planned.takes_input) {
    Pipe pipe;
    in = std::move(pipe.reader);
    inputs_.push_back(&rank.input.emplace(loop_, std::move(pipe.writer), [this] { ask_for_input(); }));
  }
  const Descriptor out = open_output(rank, Stream::out);
  const Descriptor err = plan_.merge_stderr ? Descriptor() : open_output(rank, Stream::err);
  rank.process.emplace(ProcessSetup{
      .file = prepared.file,
      .command = program.command,
      .environment = environment.assignments(),
      .directory = program.directory,
      .cpus = planned.cpus,
      .standard_streams = {in ? in.get() : no_input, out.get(), err ? err.get() : out.get()},
  });
  ++running_;
  reaper_.expect(rank.process->id(), [this, &rank](Exit exit) { rank_exited(rank, exit); });
  report_(RankStarted{rank.number, rank.process->id()});
}

Descriptor Host::open_output(Rank& rank, Stream stream) {
  Pipe pipe;
  OutputPipe::Listener listener{
      .text =
          [this, number = rank.number, stream](std::string_view text) {
            report_(Output{number, stream, std::string(text)});
          },
      .closed =
          [this] {
            if (--open_outputs_ == 0) finish_if_done();
          },
  };
  rank.output[index_of(stream)]
      .emplace(loop_, std::move(pipe.reader), plan_.whole_lines, std::move(listener))
      .set_paused(paused_.streams[index_of(stream)]);
  ++open_outputs_;
  return std::move(pipe.writer);
}

void Host::signal(int signal) {
  for (Rank& rank : ranks_) {
    if (rank.process) rank.process->signal_group(signal);
  }
}

void Host::end(std::chrono::milliseconds grace) {
  if (phase_ == Phase::waiting) return kill();
  if (phase_ == Phase::running) {
    phase_ = Phase::ending;
    signal(SIGTERM);
    signal(SIGCONT);  // A stopped process runs no handler.
  }
  if (phase_ == Phase::ending) kill_timer_.start(grace);
}

void Host::pause_output(Pause pause) {
  paused_ = pause;
  for (Rank& rank : ranks_) {
    for (std::size_t stream = 0; stream < rank.output.size(); ++stream) {
      if (auto& pipe = rank.output[stream]) pipe->set_paused(pause.streams[stream]);
    }
  }
}

void Host::send_input(std::string_view text) {
  owes_input_report_ = !text.empty() && std::ranges::any_of(inputs_, &InputPipe::is_open);
  for (InputPipe* input : inputs_) {
    if (text.empty()) {
      input->close();
    } else {
      input->write(text);
    }
  }
}

void Host::ask_for_input() {
  if (!owes_input_report_ || std::ranges::any_of(inputs_, &InputPipe::is_busy)) return;
  owes_input_report_ = false;
  report_(InputTaken{std::ranges::any_of(inputs_, &InputPipe::is_open)});
}

void Host::rank_exited(Rank& rank, Exit exit) {
  if (rank.process) rank.process->mark_reaped();
  loop_.run_posted();  // What the rank told PMIx came before its exit.
  report_(RankExited{rank.number, exit});
  if (--running_ == 0) straggler_timer_.start(straggler_time);
}

void Host::end_stragglers() {
  if (phase_ != Phase::running) return;
  if (paused_.streams[0] || paused_.streams[1]) {
    straggler_timer_.start(straggler_time);  // They may only be waiting for a slow reader.
  } else {
    kill();
  }
}

void Host::kill() {
  if (phase_ == Phase::finished) return;
  phase_ = Phase::killed;
  signal(SIGKILL);
  finish_if_done();
}

bool Host::has_stragglers() {
  const auto has_group = [](Rank& rank) { return rank.process && rank.process->has_group(); };
  return open_outputs_ > 0 || std::any_of(ranks_.begin(), ranks_.end(), has_group);
}

void Host::finish_if_done() {
  if (phase_ == Phase::waiting || phase_ == Phase::finished || running_ > 0) return;
  if (phase_ != Phase::killed && has_stragglers()) return;
  phase_ = Phase::finished;
  signal(SIGKILL);
  for (Rank& rank : ranks_) {
    for (auto& pipe : rank.output) {
      if (pipe) pipe->drain();
    }
  }
  report_(Finished{});
}

}  // namespace halyard::launcher
