#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "runtime/wait/patience.h"
#include "runtime/wait/sleeper.h"
#include "transport/pml/receiver.h"

namespace halyard::pml {

/// Owns the transports and the peers, and keeps everything moving.
class Engine final : Sleeper::Source {
 public:
  explicit Engine(Modex& modex);
  ~Engine();

  const JobInfo& job() const { return job_; }
  const std::vector<std::unique_ptr<btl::Btl>>& transports() const { return transports_; }

  Peer& add_peer(PeerId id) { return peers_.emplace_back(id); }
  std::unique_ptr<btl::Endpoint> connect(PeerId id);
  void note_backlog(Peer& peer) {
    if (!std::exchange(peer.is_backlogged, true)) backlogged_.push_back(&peer);
  }

  template <class Ready>
  void wait_until(const Ready& ready);
  bool test(FunctionRef<bool()> ready);
  /// Takes arrivals, while there are any, and runs no task. True if it gave up on a flood of them.
  bool poll_transports_until(FunctionRef<bool()> ready);
  bool is_settled() const;

 private:
  void arm(Sleeper& sleeper) override;
  void disarm() override;
  /// Moves messages. Whether it did, or tasks are waiting.
  bool poll() override;
  void run_tasks();
  bool poll_transports();
  bool push_backlogs();
  template <class Step>
  auto guarded(const Step& step);

  Modex& modex_;
  const JobInfo& job_;
  std::vector<std::unique_ptr<btl::Btl>> transports_;
  std::vector<Peer*> backlogged_;
  Dispatcher dispatcher_;
  Sleeper sleeper_{*this};
  Patience between_tests_;
  std::deque<Peer> peers_;
  std::vector<Watch> watches_;
};

/// Null before `start` and after `stop`.
inline constinit Engine* engine = nullptr;

}  // namespace halyard::pml
