#pragma once

#include <list>

#include "launcher/event_loop.h"
#include "launcher/tree/handshake.h"
#include "launcher/tree/sockets.h"

namespace halyard::launcher {

/// Listens for a node, and lets in the callers that prove the job's secret. All others are dropped, and none is waited
/// for.
class Doorman : Pinned {
 public:
  struct Listener {
    /// Such a caller gets no answer. One that was answered and then dropped would call again for ever.
    std::function<bool(int caller)> is_barred;
    std::function<void(const Knock& knock, Descriptor socket)> admit;
  };

  Doorman(EventLoop& loop, int node, const Token& secret, Listener listener);

  const Contact& contact() const { return door_.contact; }

 private:
  struct Caller {
    Caller(Doorman& doorman, Descriptor accepted);
    /// Leaves this object to be swept up.
    Descriptor release();

    Descriptor socket;
    DescriptorWatch watch;
    PartReader reader;
    Knock knock{};
    Proof proof{};
    const Token challenge = random_token();
    bool has_knocked = false;
    int sweeps_seen = 0;
  };

  void accept();
  void hear_knock(Caller& caller);
  void hear_proof(Caller& caller);
  void sweep();

  EventLoop& loop_;
  const Token secret_;
  const Listener listener_;
  const ListeningSocket door_;
  DescriptorWatch watch_;
  Timer sweep_timer_;
  std::list<Caller> callers_;  ///< Oldest first.
};

}  // namespace halyard::launcher
