#pragma once

#include <deque>

#include "transport/btl/btl.h"
#include "transport/btl/openib/rc_connection.h"

namespace halyard::btl::openib {

class RcRail;

/// What travels with a fragment as its immediate data.
struct Label {
  std::uint32_t ticket;
  std::uint32_t header_size;

  __be32 packed() const { return htobe32(ticket << 8 | header_size); }
  static Label unpack(__be32 word) { return {be32toh(word) >> 8, be32toh(word) & 0xff}; }
};

/// The sending half of a queue pair. Only some requests ask for a completion, which stands for all before it as well.
class SendQueue : Pinned {
 public:
  enum class Posted { yes, no_room, refused };

  SendQueue(RcRail& rail, SharedQueues& shared) : rail_(rail), shared_(shared) {}

  static SendQueue& of(const ibv_wc& completion) { return *reinterpret_cast<SendQueue*>(completion.wr_id); }
  RcRail& rail() const { return rail_; }

  void adopt(QueuePair pair, std::uint32_t peers_ticket);
  /// There is no room before this, or after `stop`.
  void start() { depth_ = pair_.depth; }
  /// Cuts the queue pair off in both directions, and forgets what was under way.
  void stop();

  int depth() const { return depth_; }
  bool has_room() const {
    return under_way_ < depth_ && (shared_.entries_in_use < SharedQueues::shared_entries || signalled_.empty());
  }
  bool is_empty() const { return under_way_ == 0; }

  Posted send(Bytes header, const Payload& payload);
  /// A read or a write, which needs room. False if the device refuses it.
  bool transfer(ibv_wr_opcode opcode, ibv_sge local, std::uint64_t remote_address, std::uint32_t remote_key);
  /// Has the peer's adapter acknowledge a request that does nothing, if there is room.
  void ping();
  /// Sees to it that completions will leave the queue empty.
  void ask_for_completion() {
    if (unsignalled_ != 0) ping();
  }
  /// Takes a successful completion, and says whether it was that of a `transfer`.
  bool complete();

 private:
  struct Signalled {
    int requests;
    SendBuffer buffer;
    bool is_transfer;
  };

  Posted send_from_buffer(Bytes header, const Payload& payload);
  bool post(ibv_send_wr& request, SendBuffer buffer, bool is_transfer);
  void release(const Signalled& batch);

  RcRail& rail_;
  SharedQueues& shared_;
  QueuePair pair_;
  std::uint32_t peers_ticket_ = 0;
  int depth_ = 0;
  int under_way_ = 0;
  int unsignalled_ = 0;  ///< The latest of those under way.
  int buffers_held_ = 0;
  ibv_sge segment_{};
  ibv_send_wr send_{};
  std::deque<Signalled> signalled_;
};

}  // namespace halyard::btl::openib
