#pragma once

#include "transport/btl/openib/shared_queues.h"

namespace halyard::btl::openib {

/// What one end of a connection tells the other.
struct ConnectionAddress {
  LittleEndian<std::uint32_t> control;
  LittleEndian<std::uint32_t> bulk;
  LittleEndian<std::uint32_t> probe;  ///< 0 if there is none.
  LittleEndian<std::uint32_t> first_packet;
  /// Comes back with every fragment, and tells the receiver whose it is.
  LittleEndian<std::uint32_t> ticket;
};

/// A reliable queue pair that receives from its port's shared queue.
struct QueuePair {
  OwnedQueuePair handle;
  int depth = 0;
  std::size_t inline_size = 0;
};

/// One end of a rail. Long transfers have a queue pair of their own, so that short messages do not wait behind them.
struct Connection {
  QueuePair control;
  QueuePair bulk;
  /// Soft-RoCE counts a peer's lack of buffers against the retries, or else never gives up. So there the other two try
  /// for ever, and this one, whose empty writes need no buffer, tells when the path is dead. Real adapters need it only
  /// to answer such a peer.
  QueuePair probe;

  /// `context` identifies the connection in the device's events.
  static Connection make(const Adapter& adapter, SharedQueues& queues, const PortContact& remote, void* context);
  ConnectionAddress address(std::uint32_t ticket) const;
  /// Afterwards it receives, and may send as soon as the other end has got as far.
  void join(const Adapter& adapter, const ConnectionAddress& own, const PortContact& remote,
            const ConnectionAddress& other) const;
};

/// The RDMA reads that the adapter is to serve at once on a queue pair.
std::uint8_t reads_served_by(const Adapter& adapter);

}  // namespace halyard::btl::openib
