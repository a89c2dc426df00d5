#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "runtime/wait/patience.h"
#include "runtime/wait/sleeper.h"
#include "transport/btl/components.h"
#include "transport/pml/foreign.h"
#include "transport/pml/network/network.h"
#include "transport/pml/receiver.h"

namespace halyard::pml {

/// Owns the transports and the peers, and keeps everything moving.
class Engine final : Sleeper::Source {
 public:
  /// To a peer: an endpoint of the named transport, or a route.
  struct Way {
    std::string_view transport = {};
    std::unique_ptr<btl::Endpoint> endpoint = nullptr;
    network::Route* route = nullptr;
  };

  Engine(Modex& modex, const std::vector<btl::Component>& components);
  ~Engine();

  const JobInfo& job() const { return job_; }
  const std::vector<std::unique_ptr<btl::Btl>>& transports() const { return transports_; }

  Peer& add_peer(PeerId id) { return peers_.emplace_back(id); }
  Way connect(PeerId id);
  Sent sent_by(std::string_view transport) const;
  void note_backlog(Peer& peer) {
    if (!std::exchange(peer.is_backlogged, true)) backlogged_.push_back(&peer);
  }

  template <class Ready>
  void wait_until(const Ready& ready);
  bool test(FunctionRef<bool()> ready);
  void make_progress();
  /// Takes arrivals, while there are any, and runs no task. True if it gave up on a flood of them.
  bool poll_transports_until(FunctionRef<bool()> ready);
  void flush();
  void leave_network();
  [[noreturn]] void abort(const std::exception& failure);

 private:
  void arm(Sleeper& sleeper) override;
  void disarm() override;
  /// Moves messages. Whether it did, or tasks are waiting.
  bool poll() override;
  bool poll(bool is_spinning);
  void run_tasks();
  bool poll_transports(bool is_spinning = false);
  bool push_backlogs();
  bool is_settled() const;
  bool is_busy_on_network() const;
  template <class Step>
  auto guarded(const Step& step);

  Modex& modex_;
  const JobInfo& job_;
  std::vector<std::unique_ptr<btl::Btl>> transports_;  ///< Those within the host come first.
  std::vector<std::string_view> names_;
  std::vector<btl::Btl*> within_host_;
  bool shares_memory_ = false;
  /// A spin loop may be waiting for shared memory, which a system call in each turn would slow down.
  unsigned network_polls_skipped_ = 0;
  std::vector<Peer*> backlogged_;
  Dispatcher dispatcher_;
  ForeignSink foreign_{dispatcher_};
  std::unique_ptr<network::Network> network_;  ///< Null in a job that needs none.
  Sleeper sleeper_{*this};
  Patience between_tests_;
  std::deque<Peer> peers_;
  std::vector<Watch> watches_;
};

/// As in pml.h, but with other transports than the `btl` parameter selects.
void start(Modex& modex, const std::vector<btl::Component>& components);

/// Null before `start` and after `stop`.
inline constinit Engine* engine = nullptr;

}  // namespace halyard::pml
