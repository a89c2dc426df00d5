// A send and a receive in one call.

#include <optional>

#include "mpi/p2p/inline.h"
#include "mpi/p2p/packed_copy.h"

namespace halyard::mpi {
namespace {

struct Half {
  const Data& data;
  int rank;
  int tag;
};

/// Sends first, since a failure to do so must leave no receive posted. Nothing is taken in between the two, unless
/// credit has run out.
class Exchange {
 public:
  Exchange(const Half& out, const Half& in, Comm& comm, pml::Task* follower)
      : in_use_{{{out.data, comm}, {in.data, comm}}} {
    send.follower = receive.follower = follower;
    const layout::Buffer buffer = out.data.buffer();
    if (sent_at_once(buffer, out.rank, out.tag, comm)) {
      send.finish();
    } else {
      const bool is_replaced = &out.data == &in.data;
      pml::start_send(send, address_in(comm, out.rank, out.tag),
                      is_replaced ? original_.emplace(buffer).buffer() : buffer);
    }
    begin_receive(receive, in.data.buffer(), in.rank, in.tag, comm);
  }

  pml::Send send;
  pml::Receive receive;

 private:
  std::array<InUse, 2> in_use_;
  std::optional<PackedCopy> original_;
};

void exchange_now(const Half& out, const Half& in, Comm& comm, MPI_Status* status) {
  Exchange exchange(out, in, comm, nullptr);
  pml::wait(exchange.receive);
  pml::wait(exchange.send);
  fill_status(status, exchange.receive.outcome);
  check_received(exchange.receive.outcome, comm);
}

class ExchangeRequest final : public Request, pml::Task {
 public:
  ExchangeRequest(const Half& out, const Half& in, Comm& comm)
      : Request(both_, comm, Lifetime::once), exchange_(out, in, comm, this) {}

  void check() const override { check_received(both_.outcome, *comm()); }

 private:
  void run() override {
    if (!exchange_.send.done || !exchange_.receive.done) return;
    both_.outcome = exchange_.receive.outcome;
    both_.finish();
  }

  pml::Operation both_;
  Exchange exchange_;
};

}  // namespace

void sendrecv(const Data& sendbuf, int dest, int sendtag, const Data& recvbuf, int source, int recvtag, Comm& comm,
              MPI_Status* status) {
  exchange_now({sendbuf, dest, sendtag}, {recvbuf, source, recvtag}, comm, status);
}

void sendrecv_replace(const Data& buf, int dest, int sendtag, int source, int recvtag, Comm& comm, MPI_Status* status) {
  sendrecv(buf, dest, sendtag, buf, source, recvtag, comm, status);
}

MPI_Request isendrecv(const Data& sendbuf, int dest, int sendtag, const Data& recvbuf, int source, int recvtag,
                      Comm& comm) {
  return publish(std::make_unique<ExchangeRequest>(Half{sendbuf, dest, sendtag}, Half{recvbuf, source, recvtag}, comm));
}

MPI_Request isendrecv_replace(const Data& buf, int dest, int sendtag, int source, int recvtag, Comm& comm) {
  return isendrecv(buf, dest, sendtag, buf, source, recvtag, comm);
}

}  // namespace halyard::mpi
