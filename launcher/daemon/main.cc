// halyardd, which mpirun starts on each of a job's other hosts.

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>

#include "launcher/daemon/node.h"
#include "launcher/installation.h"
#include "launcher/slurm.h"
#include "launcher/tree/uplink.h"
#include "runtime/error.h"

namespace halyard::launcher {
namespace {

Ticket read_ticket() {
  std::array<char, 64 * KiB> line{};
  const bool has_line = ::isatty(STDIN_FILENO) == 0 && std::fgets(line.data(), line.size(), stdin) != nullptr;
  Ticket ticket = parse_ticket(has_line ? line.data() : "");
  if (ticket.node == Ticket::from_slurm) ticket.node = slurm::node_number();
  return ticket;
}

class Daemon : Pinned {
 public:
  explicit Daemon(const Ticket& ticket)
      : number_(ticket.node),
        uplink_(
            loop_, ticket, [this](Envelope envelope) { receive(std::move(envelope)); },
            [this](bool congested) { node_.set_congested(congested); }),
        node_(loop_, ticket,
              {.send = [this](const Envelope& envelope) { uplink_.send(envelope); }, .done = [this] { leave(); }}) {}

  void run() { loop_.run(); }

 private:
  void receive(Envelope envelope) {
    if (const auto* welcome = std::get_if<Welcome>(&envelope.message)) settle_in(*welcome);
    node_.route(std::move(envelope));
  }

  /// No parameter has been read yet, and no thread started.
  void settle_in(const Welcome& welcome) {
    for (const std::string& assignment : welcome.environment) {
      const std::size_t equals = assignment.find('=');
      ::setenv(assignment.substr(0, equals).c_str(), assignment.substr(equals + 1).c_str(), 1);
    }
    std::ignore = ::chdir(welcome.directory.c_str());  // This host need not have it.
    use_own_system_directory();
    signals_.emplace(loop_, std::vector{SIGINT, SIGTERM}, [this](int signal) { tell_job(Signalled{signal}); });
    try {
      tell_job(Ready{load_topology(welcome.detail), native_representation});
    } catch (const Error& error) {
      tell_job(Failed{1, error.what()});
    }
  }

  void leave() {
    uplink_.flush();  // The last words of agents.
    loop_.stop();
  }

  void tell_job(Message message) { uplink_.send({number_, Tree::job, std::move(message)}); }

  const int number_;
  EventLoop loop_;
  // The parent takes the end of the connection to mean that all else is gone.
  Uplink uplink_;
  Node node_;
  std::optional<SignalWatch> signals_;
};

}  // namespace
}  // namespace halyard::launcher

int main(int count, char** /*words*/) {
  using namespace halyard::launcher;
  try {
    if (count > 1) throw halyard::Error("this program takes no arguments: mpirun starts it on a job's other hosts");
    const Ticket ticket = read_ticket();
    // The daemon outlives its remote shell, and leaves to mpirun the signals that a batch system sends to every
    // process.
    ::setpgid(0, 0);
    block_signals({SIGHUP, SIGUSR1, SIGUSR2});
    Daemon(ticket).run();
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s: %s\n", program_invocation_short_name, error.what());
    return 1;
  }
}
