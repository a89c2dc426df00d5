#pragma once

#include <optional>

#include "transport/btl/openib/rdma.h"
#include "transport/btl/rail.h"

namespace halyard::btl::openib {

class Port;

/// A reliable connection between a port of this process and one of a peer's.
class RcRail final : public Rail {
 public:
  RcRail(Port& port, PeerId peer, const PortContact& remote);

  Limits limits() const override;
  bool try_send(Bytes header, const Payload& payload, Order& order) override;
  RemoteMemory* remote_memory() override { return rdma_ ? &*rdma_ : nullptr; }
  const Description& description() const override { return description_; }
  State state() const override { return state_; }
  void open() override;
  void close() override;
  std::string trouble() const override { return trouble_; }
  std::int64_t silence_ns() override;

  PeerId peer() const { return peer_; }
  void set_spare(bool is_spare) { description_.is_spare = is_spare; }

  void adopt(Connection connection, std::uint32_t peers_ticket);
  /// The other end is known to be joined.
  void come_up();
  void complete(SendQueue& queue, ibv_wc_status status);
  /// Stops it at once. The port's next poll calls `report_end`.
  void lose(const std::string& trouble);
  void report_end(Sink& sink);
  /// For tear-down: whether the peer's adapter has acknowledged everything, or never will. If not, polling will bring
  /// that about. Transfers are abandoned.
  bool settle();

 private:
  std::array<SendQueue*, 3> queues() { return {&control_, &bulk_, &probe_}; }

  Port& port_;
  PeerId peer_;
  State state_ = State::idle;
  bool was_closed_ = false;
  SendQueue control_;
  SendQueue bulk_;
  SendQueue probe_;
  std::optional<Rdma> rdma_;
  PortContact remote_;
  Description description_;
  std::string trouble_;
};

}  // namespace halyard::btl::openib
