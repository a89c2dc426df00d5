#include "launcher/job/job.h"

#include <algorithm>
#include <cerrno>
#include <csignal>

#include "launcher/host/host.h"
#include "launcher/job/input.h"
#include "launcher/job/referee.h"
#include "launcher/signals.h"
#include "runtime/param/param.h"
#include "runtime/text.h"

namespace halyard::launcher {
namespace {

using namespace std::chrono_literals;

const Param<int> sigkill_timeout{{
    .name = "odls_base_sigkill_timeout",
    .help =
        "Seconds from SIGTERM to SIGKILL when a job is ended. Unless this is set, a rank's failure allows only 40 ms",
    .default_value = 1,
    .range = {0, 3600},
}};

const Param<bool> abort_on_status{{
    .name = "orte_abort_on_non_zero_status",
    .help = "End the job when a rank exits with a non-zero status. Otherwise the others run on, unless it left MPI "
            "unfinalized, and the job's status is still that rank's",
    .default_value = true,
    .synonyms = {"prte_abort_on_non_zero_status"},
}};

/// How long a job that was stopped from outside waits for its output to be read.
constexpr auto last_flush_time = 500ms;
constexpr int timeout_status = ETIMEDOUT;

/// From SIGTERM to SIGKILL, when a rank has failed.
std::chrono::milliseconds grace_after_failure() {
  return sigkill_timeout.is_set() ? std::chrono::seconds(sigkill_timeout.get()) : 40ms;
}

std::vector<int> handled_signals(const JobOptions& options) {
  std::vector<int> signals = options.forwarded_signals;
  signals.insert(signals.end(), {SIGINT, SIGTERM, SIGQUIT, SIGTSTP, SIGCONT});
  struct sigaction hangup {};
  ::sigaction(SIGHUP, nullptr, &hangup);
  if (hangup.sa_handler != SIG_IGN) signals.push_back(SIGHUP);  // Under nohup it stays ignored.
  return signals;
}

/// Decides for the whole job: when it ends, with which status and which message.
class Job final : HostEvents, JobOutput::Listener, Pinned {
 public:
  Job(const HostPlan& plan, const JobOptions& options)
      : options_(options),
        signals_(loop_, handled_signals(options), [this](int signal) { signalled(signal); }),
        input_(loop_, [this](std::string_view text) { host_.send_input(text); }),
        referee_({plan.host_name}, std::vector<int>(plan.job_size), !abort_on_status.get()),
        host_(loop_, plan, *this),
        output_(loop_, options.output, plan.job_size, *this) {}

  int run() {
    if (options_.timeout > 0s) timeout_timer_.start(*options_.timeout);
    loop_.post([this] { host_.start(); });
    loop_.run();
    return failure_ ? failure_->status : 0;
  }

 private:
  void rank_started(int rank, int process_id) override { referee_.started(rank, process_id); }
  void rank_connected(int rank) override { fail(referee_.connected(rank)); }
  void rank_finalized(int rank) override { referee_.finalized(rank); }
  void rank_aborted(int rank, int code, const std::string& text) override { fail(referee_.aborted(rank, code, text)); }
  void rank_exited(int rank, Exit exit) override { fail(referee_.exited(rank, exit)); }
  void input_wanted() override { input_.request(); }

  void output(int rank, Stream stream, std::string_view text) override {
    output_.write({rank, stream, referee_.host_of(rank), referee_.process_of(rank)}, text);
  }

  void start_failed(int status, const std::string& message) override { fail_loudly({status, message}); }

  void host_finished() override {
    finished_ = true;
    fail(referee_.deferred_failure());
    output_.close(last_words());
    if (stopped_) abandon_timer_.start(last_flush_time);
    if (output_.is_flushed()) loop_.stop();
  }

  void output_congested(Stream stream, bool congested) override { host_.pause_output(stream, congested); }

  void output_failed(Failure failure) override {
    const bool is_first = !failure_;
    fail_loudly(std::move(failure));
    if (is_first && finished_) output_.close(last_words());
  }

  void output_flushed() override {
    if (finished_ && output_.is_flushed()) loop_.stop();
  }

  /// Only the first failure counts: later ones follow from it.
  void fail(std::optional<Failure> failure) {
    if (!failure || failure_) return;
    if (options_.quiet) failure->message.clear();
    fail_loudly(std::move(*failure));
  }

  /// For the launcher's own troubles, which --quiet does not hide.
  void fail_loudly(Failure failure) {
    if (failure_) return;
    failure_ = std::move(failure);
    settle_timer_.start(failure_->settle);
  }

  /// Ends the job for an outside reason. Asked twice, it does not wait for handlers.
  void stop(int status, std::string message) {
    if (!failure_) failure_ = {status, std::move(message)};
    settle_timer_.disable();
    host_.end(std::chrono::seconds(stopped_ ? 0 : sigkill_timeout.get()));
    stopped_ = true;
    if (finished_) abandon_timer_.start(last_flush_time);
  }

  void signalled(int signal) {
    const std::vector<int>& forwarded = options_.forwarded_signals;
    if (signal == SIGCONT || std::find(forwarded.begin(), forwarded.end(), signal) != forwarded.end()) {
      host_.signal(signal);
    } else if (signal == SIGTSTP) {
      host_.signal(SIGSTOP);
      std::raise(SIGSTOP);
    } else {
      stop(128 + signal, options_.quiet ? "" : "ended the job on " + describe_signal(signal));
    }
  }

  void time_out() {
    stop(timeout_status, format("ended the job at its time limit of {} s{}", options_.timeout->count(),
                                options_.report_state_on_timeout ? referee_.describe_stages() : ""));
  }

  std::string last_words() const {
    return failure_ && !failure_->message.empty() ? format("{}: {}", program_invocation_short_name, failure_->message)
                                                  : "";
  }

  const JobOptions& options_;
  EventLoop loop_;
  SignalWatch signals_;
  InputReader input_;
  Referee referee_;
  Host host_;
  JobOutput output_;
  std::optional<Failure> failure_;
  bool stopped_ = false;
  bool finished_ = false;
  Timer timeout_timer_{loop_, [this] { time_out(); }};
  Timer settle_timer_{loop_, [this] { host_.end(grace_after_failure()); }};
  Timer abandon_timer_{loop_, [this] { loop_.stop(); }};
};

}  // namespace

int run_job(const HostPlan& plan, const JobOptions& options) { return Job(plan, options).run(); }

}  // namespace halyard::launcher
