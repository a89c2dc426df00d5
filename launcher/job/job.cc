#include "launcher/job/job.h"

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <set>

#include "launcher/daemon/node.h"
#include "launcher/job/input.h"
#include "launcher/job/policy.h"
#include "launcher/job/roster.h"
#include "runtime/error.h"
#include "runtime/modex/support.h"

namespace halyard::launcher {
namespace {

using namespace std::chrono_literals;

/// How long a job that was stopped from outside waits for its output to be read.
constexpr auto last_flush_time = 500ms;
/// How long hosts have to report their ranks dead, on top of the time to reconnect.
constexpr auto answer_time = 5s;
/// A remote shell may be cut off, and is not missed. Slurm counts a step as failed unless its srun sees it end.
constexpr int shell_linger_ms = 500;
constexpr int srun_linger_ms = 5000;
constexpr int timeout_status = ETIMEDOUT;

std::vector<int> handled_signals(const JobOptions& options) {
  std::vector<int> signals = options.forwarded_signals;
  signals.insert(signals.end(), {SIGINT, SIGTERM, SIGQUIT, SIGTSTP, SIGCONT});
  struct sigaction hangup {};
  ::sigaction(SIGHUP, nullptr, &hangup);
  if (hangup.sa_handler != SIG_IGN) signals.push_back(SIGHUP);  // Under nohup it stays ignored.
  return signals;
}

/// Decides for the whole job: when it starts and ends, with which status and which message. It reaches every host, its
/// own included, by messages through the root of the tree.
class Job final : JobOutput::Listener, Pinned {
 public:
  Job(Planner& planner, const JobOptions& options)
      : planner_(planner),
        options_(options),
        signals_(loop_, handled_signals(options), [this](int signal) { signalled(signal); }),
        input_(loop_, [this](std::string_view text) { send(input_destination_, Input{std::string(text)}); }),
        roster_(this_host_name(), ticket_.tree, policy::tree_spawn(),
                [this](int node, Message message) { send(node, std::move(message)); }),
        root_(loop_, ticket_,
              {.send = [this](Envelope envelope) { receive(envelope); }, .done = [this] { close_output(); }}) {}

  int run() {
    if (options_.timeout > 0s) timeout_timer_.start(*options_.timeout);
    muster_timer_.start(0ms);
    loop_.run();
    return failure_ ? failure_->status : 0;
  }

 private:
  void send(int node, Message message) { root_.route({Tree::job, node, std::move(message)}); }

  JobOutput::Listener& listener() { return *this; }

  void receive(Envelope& envelope) {
    const auto act = [this, node = envelope.from](auto& message) {
      if constexpr (requires { message.rank; }) referee_.check_rank(message.rank);
      if constexpr (requires { this->hear(node, message); }) {
        hear(node, message);
      } else if constexpr (requires { referee_.judge(message); }) {
        fail(referee_.judge(message));
      } else {
        throw Error("the daemon on {} sent a message that is not for mpirun", roster_.name(node));
      }
    };
    std::visit(act, envelope.message);
  }

  // Starting.

  void muster() {
    if (failure_) return;
    try {
      Muster muster = planner_.next_muster();
      if (muster.hosts.empty()) return hand_out(planner_.take_plan());
      await_daemons();
      roster_.start(std::move(muster));
    } catch (const Error& error) {
      fail_loudly({1, error.what()});
    }
  }

  void await_daemons() {
    if (policy::startup_timeout() > 0s) startup_timer_.start(policy::startup_timeout());
  }

  void hear(int /*node*/, Listening& /*news*/) {}

  void hear(int node, Ready& host) {
    roster_.ready(node);
    planner_.learn(node, std::move(host));
    if (!roster_.all_ready()) return await_daemons();
    startup_timer_.disable();
    muster_timer_.start(0ms);
  }

  void hear(int /*node*/, AgentEnded& news) {
    signals_.handle_pending();  // Ctrl-C ends ssh too, and is then the cause to name.
    if (failure_) return roster_.remember(std::move(news));
    if (auto failure = roster_.agent_ended(std::move(news))) fail_loudly(std::move(*failure));
  }

  void hand_out(Plan plan) {
    referee_ = Referee::of(plan.shares, policy::is_patient());
    output_ = std::make_unique<JobOutput>(loop_, options_.output, plan.job.job_size, listener());
    send(Tree::everyone, std::move(plan.job));
    // From the leaves up, so that each node's count is complete when it is sent, and this host's work comes last.
    for (int node = static_cast<int>(plan.shares.size()) - 1; node >= Tree::root; --node) {
      Share& share = plan.shares[node];
      share.ranks_in_subtree += static_cast<int>(share.ranks.size());
      if (node != Tree::root) plan.shares[ticket_.tree.parent_of(node)].ranks_in_subtree += share.ranks_in_subtree;
      if (std::ranges::any_of(share.ranks, &LocalRank::takes_input)) {
        input_destination_ = input_destination_ == Tree::job ? node : Tree::everyone;
        input_.add_taker();
      }
      roster_.set_busy(node, !share.ranks.empty());
      send(node, std::move(share));
    }
  }

  /// No rank starts until every host has found its programs.
  void hear(int /*node*/, Prepared& /*news*/) {
    if (++prepared_ == roster_.busy_count() && !failure_) send(Tree::everyone, Start{});
  }

  // Running.

  void hear(int /*node*/, FenceReached& fence) { send(Tree::everyone, FenceDone{std::move(fence.data)}); }
  void hear(int /*node*/, DataWanted& wish) { send(referee_.host_number(wish.rank), DataQuery{wish.rank}); }
  void hear(int /*node*/, InputTaken& news) { input_.taken(news.wants_more); }

  void hear(int /*node*/, Output& it) {
    output().write({it.rank, it.stream, referee_.host_of(it.rank), referee_.process_of(it.rank)}, it.text);
  }

  void hear(int /*node*/, Warning& warning) {
    if (warned_topics_.insert(warning.topic).second) output().say("halyard: warning: " + warning.message);
  }

  void output_congested(Stream stream, bool congested) override {
    pause_.streams[static_cast<std::size_t>(stream)] = congested;
    send(Tree::root, pause_);
  }

  void signalled(int signal) {
    const std::vector<int>& forwarded = options_.forwarded_signals;
    if (signal == SIGCONT || std::find(forwarded.begin(), forwarded.end(), signal) != forwarded.end()) {
      send(Tree::everyone, Signal{signal});
    } else if (signal == SIGTSTP) {
      send(Tree::everyone, Signal{SIGSTOP});
      std::raise(SIGSTOP);
    } else {
      stop(128 + signal, "ended the job on " + describe_signal(signal));
    }
  }

  // Ending.

  void hear(int node, Failed& it) {
    fail_loudly({it.status, node == Tree::root ? it.message : format("on {}: {}", roster_.name(node), it.message)});
  }

  /// A batch system signals every daemon and mpirun too, which must not count as being asked twice.
  void hear(int node, Signalled& it) {
    if (failure_) return;
    failure_ = {128 + it.signal,
                format("ended the job: the daemon on {} got {}", roster_.name(node), describe_signal(it.signal))};
    end_ranks(policy::grace_when_stopped());
  }

  void hear(int /*node*/, Lost& news) {
    fail_for_daemon(roster_.lost(news));
    if (roster_.busy_count() == 0) quit();
  }

  void hear(int node, Finished& /*news*/) {
    roster_.set_busy(node, false);
    if (roster_.busy_count() == 0) quit();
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

  /// What the daemon's agent has to say comes later, when that has ended.
  void fail_for_daemon(Failure failure) {
    if (!failure_) failed_for_daemon_ = true;
    fail_loudly(std::move(failure));
  }

  /// Ends the job for an outside reason. Asked twice, it waits neither for handlers nor for hosts.
  void stop(int status, const std::string& message) {
    if (!failure_) failure_ = {status, options_.quiet && status != timeout_status ? "" : message};
    settle_timer_.disable();
    const bool is_second = std::exchange(stopped_, true);
    end_ranks(is_second ? 0ms : policy::grace_when_stopped());
    if (is_second && !quitting_) answer_timer_.start(1s);
    if (closed_) abandon_timer_.start(last_flush_time);
  }

  void time_out() {
    stop(timeout_status, format("ended the job at its time limit of {} s{}", options_.timeout->count(),
                                options_.report_state_on_timeout ? referee_.describe_stages() : ""));
  }

  void end_ranks(std::chrono::milliseconds grace) {
    if (roster_.busy_count() == 0) return quit();
    answer_timer_.start(grace + std::chrono::seconds(ticket_.patience_s) + answer_time);
    send(Tree::everyone, End{static_cast<int>(grace.count())});
  }

  void stop_waiting_for_hosts() {
    if (failure_) failure_->message += format("\n  no answer from {}; ranks may be left there", roster_.busy_hosts());
    quit();
  }

  void quit() {
    if (std::exchange(quitting_, true)) return;
    answer_timer_.disable();
    startup_timer_.disable();
    fail(referee_.deferred_failure());
    send(Tree::everyone, Quit{roster_.has_shared_agent() ? srun_linger_ms : shell_linger_ms, !roster_.all_ready()});
  }

  void close_output() {
    if (std::exchange(closed_, true)) return;
    if (failure_ && failed_for_daemon_) failure_->message += roster_.last_words();
    output().close(last_words());
    if (stopped_) abandon_timer_.start(last_flush_time);
    output_flushed();
  }

  void output_failed(Failure failure) override {
    const bool is_first = !failure_;
    fail_loudly(std::move(failure));
    if (is_first && closed_) output().close(last_words());
  }

  void output_flushed() override {
    if (closed_ && output().is_flushed()) loop_.stop();
  }

  /// A job that fails before it has a plan needs only a way to say why.
  JobOutput& output() {
    if (!output_) output_ = std::make_unique<JobOutput>(loop_, OutputOptions{}, 0, listener());
    return *output_;
  }

  std::string last_words() const {
    return failure_ && !failure_->message.empty() ? format("{}: {}", program_invocation_short_name, failure_->message)
                                                  : "";
  }

  Planner& planner_;
  const JobOptions& options_;
  const Ticket ticket_ = policy::new_ticket();
  EventLoop loop_;
  SignalWatch signals_;
  InputReader input_;
  Roster roster_;
  Referee referee_{{}, {}};
  Node root_;
  std::unique_ptr<JobOutput> output_;
  int input_destination_ = Tree::job;
  int prepared_ = 0;
  Pause pause_;
  std::set<std::string> warned_topics_;
  std::optional<Failure> failure_;
  bool failed_for_daemon_ = false;
  bool stopped_ = false;
  bool quitting_ = false;
  bool closed_ = false;
  Timer muster_timer_{loop_, [this] { muster(); }};
  Timer startup_timer_{loop_, [this] { fail_for_daemon(roster_.timed_out(policy::startup_timeout())); }};
  Timer timeout_timer_{loop_, [this] { time_out(); }};
  Timer settle_timer_{loop_, [this] { end_ranks(policy::grace_after_failure()); }};
  Timer answer_timer_{loop_, [this] { stop_waiting_for_hosts(); }};
  Timer abandon_timer_{loop_, [this] { loop_.stop(); }};
};

}  // namespace

int run_job(Planner& planner, const JobOptions& options) { return Job(planner, options).run(); }

}  // namespace halyard::launcher
