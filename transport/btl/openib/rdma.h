#pragma once

#include <unordered_map>

#include "transport/btl/openib/registrations.h"
#include "transport/btl/openib/send_queue.h"

namespace halyard::btl::openib {

/// The token of a write. A fragment that bears it follows the write on the bulk queue pair, and the target's adapter
/// shows it only when the write's bytes are in memory. The write's own completion promises no such thing.
inline constexpr Order behind_bulk{1};

/// One rail's reads and writes. They go in pieces, so that registering the next overlaps with moving the last.
class Rdma final : public RemoteMemory, Pinned {
 public:
  Rdma(const Adapter& adapter, ibv_pd* domain, Registrations& registrations, SendQueue& queue);

  Region expose(Bytes local) override;
  Region expose_for_put(MutableBytes local) override;
  void withdraw(const Region& local) override;
  bool can_reach(const Region& remote) override { return remote.address != 0; }
  void get(MutableBytes local, const Region& remote, std::size_t offset, Order after, Transfer& transfer) override;
  void put(Bytes local, const Region& remote, std::size_t offset, Order after, Transfer& transfer) override;

  bool is_busy() const { return !jobs_.empty(); }
  /// Posts what there is room for, and reports what is over.
  void advance();
  void complete_piece();
  /// Once the queue has stopped. Later transfers fail as well.
  void fail_all();
  /// Posts no more and tells nobody, for whoever asked for the transfers may be gone.
  void abandon();

 private:
  struct Job {
    ibv_wr_opcode opcode;
    Bytes rest;
    std::uint64_t remote_address;  ///< Of `rest`.
    std::uint32_t remote_key;
    Transfer* transfer;
    Registration whole;
    int pieces = 0;  ///< Under way.
    bool succeeded = true;
  };

  void add(ibv_wr_opcode opcode, Bytes local, const Region& remote, std::size_t offset, Transfer& transfer);
  Region lend(Bytes local, Registration registration);
  bool post_piece(Job& job);
  void report_finished();

  ibv_pd* domain_;
  Registrations& registrations_;
  SendQueue& queue_;
  std::size_t piece_size_;
  bool has_failed_ = false;
  /// They are posted, and end, in this order.
  std::deque<Job> jobs_;
  std::size_t jobs_posted_ = 0;
  std::deque<Registration> pieces_;
  std::unordered_multimap<std::uint64_t, Registration> exposed_;  ///< By key.
};

}  // namespace halyard::btl::openib
