#include "launcher/host/host.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <map>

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

}  // namespace

Host::Host(EventLoop& loop, HostPlan plan, HostEvents& events)
    : loop_(loop),
      plan_(std::move(plan)),
      events_(events),
      child_watch_(loop, {SIGCHLD}, [this](int) { reap(); }),
      straggler_timer_(loop, [this] { end_stragglers(); }),
      kill_timer_(loop, [this] { kill(); }) {
  std::signal(SIGCHLD, SIG_DFL);  // If it was inherited ignored, the kernel would discard exit statuses.
  block_signals({SIGPIPE});
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);  // So that the end of a rank's orphan is an event here too.
}

void Host::start() {
  try {
    start_ranks();
    ask_for_input();
  } catch (const StartError& error) {
    events_.start_failed(error.status(), error.what());
  } catch (const Error& error) {
    events_.start_failed(1, error.what());
  }
  finish_if_done();
}

void Host::start_ranks() {
  reserve_descriptors(plan_);
  // Every program is found before any is started.
  std::map<int, PreparedProgram> programs;
  for (const LocalRank& rank : plan_.ranks) {
    if (programs.contains(rank.program)) continue;
    const Program& program = plan_.programs[rank.program];
    if (::access((program.directory + "/").c_str(), X_OK) != 0) {
      throw system_error("use the working directory " + program.directory);
    }
    PreparedProgram& prepared = programs[rank.program];
    prepared.environment = program_environment(plan_, program);
    prepared.file = find_executable(program, prepared.environment.get("PATH"));
  }
  const Descriptor no_input(::open("/dev/null", O_RDONLY | O_CLOEXEC));
  if (!no_input) throw system_error("open /dev/null");
  server_.emplace(loop_, plan_, events_);
  for (std::size_t local_rank = 0; local_rank < plan_.ranks.size(); ++local_rank) {
    start_rank(local_rank, programs.at(plan_.ranks[local_rank].program), no_input.get());
  }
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
  running_[rank.process->id()] = &rank;
  events_.rank_started(rank.number, rank.process->id());
}

Descriptor Host::open_output(Rank& rank, Stream stream) {
  Pipe pipe;
  OutputPipe::Listener listener{
      .text = [this, number = rank.number, stream](std::string_view text) { events_.output(number, stream, text); },
      .closed =
          [this] {
            if (--open_outputs_ == 0) finish_if_done();
          },
  };
  rank.output[index_of(stream)]
      .emplace(loop_, std::move(pipe.reader), plan_.whole_lines, std::move(listener))
      .set_paused(paused_[index_of(stream)]);
  ++open_outputs_;
  return std::move(pipe.writer);
}

void Host::signal(int signal) {
  for (Rank& rank : ranks_) {
    if (rank.process) rank.process->signal_group(signal);
  }
}

void Host::end(std::chrono::milliseconds grace) {
  if (phase_ == Phase::running) {
    phase_ = Phase::ending;
    signal(SIGTERM);
    signal(SIGCONT);  // A stopped process runs no handler.
  }
  if (phase_ == Phase::ending) kill_timer_.start(grace);
}

void Host::pause_output(Stream stream, bool paused) {
  paused_[index_of(stream)] = paused;
  for (Rank& rank : ranks_) {
    if (auto& pipe = rank.output[index_of(stream)]) pipe->set_paused(paused);
  }
}

void Host::send_input(std::string_view text) {
  for (InputPipe* input : inputs_) {
    if (text.empty()) {
      input->close();
    } else {
      input->write(text);
    }
  }
}

void Host::ask_for_input() {
  const bool any_open = std::any_of(inputs_.begin(), inputs_.end(), std::mem_fn(&InputPipe::is_open));
  if (any_open && std::none_of(inputs_.begin(), inputs_.end(), std::mem_fn(&InputPipe::is_busy))) {
    events_.input_wanted();
  }
}

void Host::reap() {
  int status = 0;
  for (pid_t child = 0; (child = ::waitpid(-1, &status, WNOHANG)) > 0;) {
    const auto entry = running_.extract(child);
    if (entry.empty()) continue;  // A rank's orphan, or inherited from a script that exec'd the launcher.
    Rank& rank = *entry.mapped();
    rank.process->mark_reaped();
    loop_.run_posted();  // What the rank told PMIx came before its exit.
    events_.rank_exited(rank.number, WIFSIGNALED(status) ? Exit{.by_signal = true, .code = WTERMSIG(status)}
                                                         : Exit{.code = WEXITSTATUS(status)});
    if (running_.empty()) straggler_timer_.start(straggler_time);
  }
  finish_if_done();
}

void Host::end_stragglers() {
  if (phase_ != Phase::running) return;
  if (paused_[0] || paused_[1]) {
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
  if (phase_ == Phase::finished || !running_.empty() || (phase_ != Phase::killed && has_stragglers())) return;
  phase_ = Phase::finished;
  signal(SIGKILL);
  for (Rank& rank : ranks_) {
    for (auto& pipe : rank.output) {
      if (pipe) pipe->drain();
    }
  }
  events_.host_finished();
}

}  // namespace halyard::launcher
