#include "launcher/daemon/agent.h"

#include <csignal>

#include "launcher/host/environment.h"
#include "launcher/host/executable.h"
#include "launcher/job/writer.h"

namespace halyard::launcher {
namespace {

constexpr std::size_t remembered_output = 4 * KiB;

/// The ticket is far smaller than a pipe, so writing it does not wait for a reader.
Descriptor input_with(const Ticket& ticket) {
  Pipe pipe;
  if (!write_all(pipe.writer.get(), ticket_line(ticket))) throw system_error("write a daemon's ticket");
  return std::move(pipe.reader);
}

}  // namespace

Agent::Agent(EventLoop& loop, Reaper& reaper, const RunAgent& order, const Ticket& ticket,
             std::function<void(AgentEnded)> ended) {
  const Environment environment = Environment::of_this_process();
  const Descriptor input = input_with(ticket);
  Pipe output;
  process_ = std::make_unique<Process>(ProcessSetup{
      .file = find_command(order.command[0]),
      .command = order.command,
      .environment = environment.assignments(),
      .directory = ".",
      .cpus = {},
      .standard_streams = {input.get(), output.writer.get(), output.writer.get()},
      // ssh may have a question for the terminal. srun has none, and would pass a Ctrl-C on to the daemons.
      .leads_group = order.node == Ticket::from_slurm,
  });
  OutputPipe::Listener listener{.text = [this](std::string_view text) { remember(text); }, .closed = [] {}};
  output_ = std::make_unique<OutputPipe>(loop, std::move(output.reader), false, std::move(listener));
  output_->set_paused(false);
  reaper.expect(process_->id(), [this, node = order.node, ended = std::move(ended)](Exit exit) {
    is_running_ = false;
    process_->mark_reaped();
    output_->drain();
    ended({node, exit, std::move(last_output_)});
  });
}

void Agent::terminate() { process_->signal_group(SIGTERM); }

void Agent::remember(std::string_view text) {
  last_output_ += text;
  if (last_output_.size() > remembered_output) last_output_.erase(0, last_output_.size() - remembered_output);
}

}  // namespace halyard::launcher
