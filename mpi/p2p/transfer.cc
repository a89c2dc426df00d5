#include "mpi/p2p/transfer.h"

#include "mpi/api/mpi_error.h"
#include "mpi/p2p/buffered.h"
#include "mpi/p2p/inline.h"

namespace halyard::mpi {

void throw_truncated(const pml::Outcome& outcome, Comm& comm) {
  throw MpiError(MPI_ERR_TRUNCATE, "rank {} sent {} bytes with tag {}, but the receive has room for {}", outcome.source,
                 outcome.offered, outcome.tag, outcome.received)
      .on(comm);
}

void begin_send(pml::Send& send, const layout::Buffer& buffer, int dest, int tag, Comm& comm, SendMode mode,
                pml::Departure departure) {
  if (dest == MPI_PROC_NULL) return send.finish();
  const pml::Address to = address_in(comm, dest, tag);
  switch (mode) {
    case SendMode::standard:
      return pml::start_send(send, to, buffer, pml::Completion::buffer_free, departure);
    case SendMode::synchronous:
      return pml::start_send(send, to, buffer, pml::Completion::matched);
    case SendMode::buffered:
      send_buffered(to, buffer);
      return send.finish();
  }
}

void SendRequest::start() {
  // One that is not persistent is made only after that has been tried.
  if (is_persistent() && mode_ == SendMode::standard && sent_at_once(buffer_, dest_, tag_, *comm()))
    return send_.finish();
  begin_send(send_, buffer_, dest_, tag_, *comm(), mode_, pml::Departure::by_next_poll);
}

void send_and_wait(const Data& data, int dest, int tag, Comm& comm, SendMode mode) {
  const InUse in_use(data, comm);
  pml::Send send;
  begin_send(send, data.buffer(), dest, tag, comm, mode);
  pml::wait(send);
}

MPI_Request send_later(const Data& data, int dest, int tag, Comm& comm, SendMode mode) {
  auto request = std::make_unique<SendRequest>(data, dest, tag, comm, mode, Request::Lifetime::once);
  request->start();
  return publish(std::move(request));
}

void ssend(const Data& buf, int dest, int tag, Comm& comm) {
  send_and_wait(buf, dest, tag, comm, SendMode::synchronous);
}

void bsend(const Data& buf, int dest, int tag, Comm& comm) { send_and_wait(buf, dest, tag, comm, SendMode::buffered); }

MPI_Request issend(const Data& buf, int dest, int tag, Comm& comm) {
  return send_later(buf, dest, tag, comm, SendMode::synchronous);
}

MPI_Request ibsend(const Data& buf, int dest, int tag, Comm& comm) {
  return send_later(buf, dest, tag, comm, SendMode::buffered);
}

MPI_Request send_init(const Data& buf, int dest, int tag, Comm& comm, SendMode send_mode) {
  return publish(std::make_unique<SendRequest>(buf, dest, tag, comm, send_mode, Request::Lifetime::persistent));
}

MPI_Request recv_init(const Data& buf, int source, int tag, Comm& comm) {
  return publish(std::make_unique<ReceiveRequest>(buf, source, tag, comm, Request::Lifetime::persistent));
}

}  // namespace halyard::mpi
