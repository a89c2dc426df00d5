#pragma once

#include <chrono>
#include <deque>
#include <map>
#include <optional>

#include "launcher/event_loop.h"
#include "launcher/host/environment.h"
#include "launcher/host/pipes.h"
#include "launcher/host/pmix_server.h"
#include "launcher/host/process.h"
#include "launcher/reaper.h"

namespace halyard::launcher {

/// Runs this host's share of a job: its PMIx server, processes and pipes. It reports what happens and does as it is
/// told; what an event means for the job is decided elsewhere.
class Host : Pinned {
 public:
  Host(EventLoop& loop, Reaper& reaper, HostPlan plan, Report report);

  /// Finds every program and starts the PMIx server. Reports `Prepared` or `Failed`.
  void prepare();
  void start();
  /// Sends a signal to the ranks and their children.
  void signal(int signal);
  /// Asks the ranks and their children to end, and kills those that are left after `grace`.
  void end(std::chrono::milliseconds grace);
  /// Back-pressure: while a stream is paused, ranks that write to it block.
  void pause_output(Pause pause);
  /// The answer to `InputTaken`. Empty text is the end of the input.
  void send_input(std::string_view text);
  /// To be called when any process has been reaped, since it may have been the last of a rank's group.
  void finish_if_done();
  /// Null unless `prepare` has succeeded.
  PmixServer* server() { return server_.get(); }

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

  /// Reports what `step` throws.
  bool attempt(FunctionRef<void()> step);
  void find_programs();
  void start_ranks();
  void start_rank(std::size_t local_rank, const PreparedProgram& program, int no_input);
  Descriptor open_output(Rank& rank, Stream stream);
  void rank_exited(Rank& rank, Exit exit);
  void ask_for_input();
  void end_stragglers();
  void kill();
  bool has_stragglers();

  EventLoop& loop_;
  Reaper& reaper_;
  HostPlan plan_;
  const Report report_;
  std::map<int, PreparedProgram> programs_;  ///< Those with ranks here.
  std::unique_ptr<PmixServer> server_;
  std::deque<Rank> ranks_;
  int running_ = 0;
  std::vector<InputPipe*> inputs_;
  bool owes_input_report_ = false;
  int open_outputs_ = 0;
  Pause paused_;
  enum class Phase { waiting, running, ending, killed, finished } phase_ = Phase::waiting;
  Timer straggler_timer_;
  Timer kill_timer_;
};

}  // namespace halyard::launcher
