#pragma once

#include <memory>

#include "mpi/coll/underway.h"
#include "mpi/datatype/reprieve.h"

namespace halyard::mpi::coll {

/// The executor of blocking collectives. It lives on the stack, and pays only for the transfers that it uses.
class Immediate final : public Underway {
 public:
  explicit Immediate(Comm& comm) : comm_(comm) {}
  /// Transfers are left only if a step threw. The transports still point to them, so they have to finish.
  ~Immediate() {
    if (is_busy()) [[unlikely]]
      drain();
  }

  void send(const Partner& to, const Stream& data);
  void receive(const Partner& from, const Stream& data);
  void exchange(const Partner& to, const Stream& sent, const Partner& from, const Stream& received);
  void wait() {
    if (is_busy()) drain();
    if (sizes_.is_fatal_on(comm_)) sizes_.throw_if_failed();
  }
  void copy(const Stream& from, const Stream& to) { sizes_.copy(from.buffer, to.buffer); }
  void combine(const Reduction& reduction, const Data& left, const Data& right, const Data& out) {
    reduction.combine(left.address, right.address, out.address, out.count);
  }
  void allow_short_messages() { sizes_.allow_short_messages(); }
  std::byte* scratch(std::size_t bytes) { return scratch_.take(bytes); }

  void finish() {
    is_finishing_ = true;
    wait();
    sizes_.throw_if_failed();
  }

 private:
  struct Incoming : pml::Receive {
    std::size_t expected;
  };

  /// A stack of transfers, each constructed when it is needed.
  template <class Transfer>
  class Slots {
   public:
    Slots() {}  // NOLINT(modernize-use-equals-default): the default would construct the union's member.
    ~Slots() {}

    bool empty() const { return used_ == 0; }
    /// Keeps the transfer unless `start` throws.
    void push(const auto& start) {
      start(*new (&transfers_[used_]) Transfer);
      ++used_;
    }
    Transfer& top() { return transfers_[used_ - 1]; }
    std::span<Transfer> all() { return {transfers_, static_cast<std::size_t>(used_)}; }
    void pop() { std::destroy_at(&transfers_[--used_]); }

   private:
    int used_ = 0;
    union {
      Transfer transfers_[max_transfers];
    };
  };

  bool is_busy() const { return !sends_.empty() || !receives_.empty(); }
  void start_send(const pml::Address& to, const layout::Buffer& buffer);
  void drain();
  Awaited awaited() override;
  bool has_started_all() const override { return is_finishing_; }
  void cancel_transfers() override;

  Comm& comm_;
  Reprieve reprieve_;
  bool is_finishing_ = false;
  Scratch scratch_;
  Slots<Incoming> receives_;
  Slots<pml::Send> sends_;
};

}  // namespace halyard::mpi::coll
