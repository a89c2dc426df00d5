#pragma once

// The calls that are compiled into their entry points. A small send that finds room, and a blocking receive, make no
// request, allocation, atomic read-modify-write or system call.

#include "mpi/api/p2p.h"
#include "mpi/p2p/status.h"
#include "mpi/p2p/transfer.h"

namespace halyard::mpi {

[[gnu::always_inline]] inline bool sent_at_once(const layout::Buffer& buffer, int dest, int tag, Comm& comm) {
  return dest == MPI_PROC_NULL || pml::try_send(address_in(comm, dest, tag), buffer);
}

[[gnu::always_inline]] inline void send(const Data& buf, int dest, int tag, Comm& comm) {
  if (!sent_at_once(buf.buffer(), dest, tag, comm)) send_and_wait(Data(buf), dest, tag, comm, SendMode::standard);
}

[[gnu::always_inline]] inline MPI_Request isend(const Data& buf, int dest, int tag, Comm& comm) {
  if (sent_at_once(buf.buffer(), dest, tag, comm)) return finished_request();
  return send_later(Data(buf), dest, tag, comm, SendMode::standard);
}

[[gnu::always_inline]] inline void recv(const Data& buf, int source, int tag, Comm& comm, MPI_Status* status) {
  const InUse in_use(buf, comm);
  pml::Receive receive;
  begin_receive(receive, buf.buffer(), source, tag, comm);
  pml::wait(receive);
  fill_status(status, receive.outcome);
  check_received(receive.outcome, comm);
}

[[gnu::always_inline]] inline MPI_Request irecv(const Data& buf, int source, int tag, Comm& comm) {
  auto request = std::make_unique<ReceiveRequest>(buf, source, tag, comm, Request::Lifetime::once);
  request->start();
  return publish(std::move(request));
}

}  // namespace halyard::mpi
