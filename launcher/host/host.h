#pragma once

#include <chrono>
#include <deque>
#include <optional>
#include <unordered_map>

#include "launcher/event_loop.h"
#include "launcher/host/environment.h"
#include "launcher/host/events.h"
#include "launcher/host/pipes.h"
#include "launcher/host/plan.h"
#include "launcher/host/pmix_server.h"
#include "launcher/host/process.h"
#include "launcher/signals.h"

namespace halyard::launcher {

/// Runs this host's share of a job: its PMIx server, processes and pipes. It reports what happens and does as it is
/// told; what an event means for the job is decided elsewhere.
class Host : Pinned {
 public:
  Host(EventLoop& loop, HostPlan plan, HostEvents& events);

  void start();
  /// Sends a signal to the ranks and their children.
  void signal(int signal);
  /// Asks the ranks and their children to end, and kills those that are left after `grace`.
  void end(std::chrono::milliseconds grace);
  /// Back-pressure: while a stream is paused, ranks that write to it block.
  void pause_output(Stream stream, bool paused);
  /// The answer to `input_wanted`. Empty text is the end of the input.
  void send_input(std::string_view text);

 private:
  struct Rank {
    int number = 0;
    std::optional<InputPipe> input;
    std::array<std::optional<OutputPipe>, 2> output;  ///< By `Stream`.
    std::optional<Process> process;
  };
  struct PreparedProgram {
    std::string file;
    Environment environment;
  };

  void start_ranks();
  void start_rank(std::size_t local_rank, const PreparedProgram& program, int no_input);
  Descriptor open_output(Rank& rank, Stream stream);
  void reap();
  void ask_for_input();
  void end_stragglers();
  void kill();
  bool has_stragglers();
  void finish_if_done();

  EventLoop& loop_;
  const HostPlan plan_;
  HostEvents& events_;
  SignalWatch child_watch_;
  std::optional<PmixServer> server_;
  std::deque<Rank> ranks_;
  std::unordered_map<pid_t, Rank*> running_;
  std::vector<InputPipe*> inputs_;
  int open_outputs_ = 0;
  std::array<bool, 2> paused_{};
  enum class Phase { running, ending, killed, finished } phase_ = Phase::running;
  Timer straggler_timer_;
  Timer kill_timer_;
};

}  // namespace halyard::launcher
