#pragma once

#include "transport/btl/openib/handshaker.h"
#include "transport/btl/openib/rc_rail.h"

namespace halyard::btl::openib {

/// One active port, with its rails to all peers.
class Port : Pinned {
 public:
  /// `lockable` is this port's share of `ulimit -l`. Without `registrations`, its rails only copy.
  Port(Adapter adapter, std::size_t index, std::size_t lockable, const JobInfo& job, Registrations* registrations);

  const Adapter& adapter() const { return adapter_; }
  const PortContact& contact() const { return handshaker_.contact(); }
  SharedQueues& queues() { return queues_; }
  Registrations* registrations() const { return registrations_; }
  bool is_down() const { return handshaker_.is_port_down(); }

  RcRail& rail_to(PeerId peer, const PortContact& remote);
  bool poll(Sink& sink);
  void arm(Sleeper& sleeper);
  void disarm() { queues_.completions().clear_events(); }
  /// `RcRail::settle`, for all.
  bool settle();

  // For the rails.
  void connect(RcRail& rail, const PortContact& remote);
  void note_end(RcRail& rail, const PortContact& remote);

 private:
  int take_completions(Sink& sink);
  void deliver(const ibv_wc& completion, Sink& sink);
  RcRail* find_sender(std::uint32_t ticket);
  void take_events();
  void attend(Sink& sink);

  Adapter adapter_;
  BufferPlan plan_;
  SharedQueues queues_;
  Registrations* registrations_;
  std::map<std::pair<PeerId, std::uint8_t>, RcRail> rails_;
  std::vector<RcRail*> by_ticket_;
  /// Those that the handshaker has given up, and why.
  std::vector<std::pair<RcRail*, std::string>> doomed_;
  std::vector<RcRail*> ended_;
  bool needs_attention_ = false;
  std::string trouble_;  ///< Not empty once the whole port is lost.
  /// Last, so that its thread ends before any queue pair that it may hear about.
  Handshaker handshaker_;
};

}  // namespace halyard::btl::openib
