#pragma once

// The requests of single sends and receives.

#include "mpi/api/data.h"
#include "mpi/comm/comm.h"
#include "mpi/p2p/pooled.h"
#include "mpi/p2p/request.h"
#include "transport/pml/pml.h"

namespace halyard::mpi {

inline constexpr pml::Outcome from_nobody{.source = MPI_PROC_NULL};

inline pml::Address address_in(const Comm& comm, int dest, int tag) {
  return comm.address(dest, tag, pml::Lane::application);
}

/// A pending operation has to keep its datatype alive only if it will look at the layout, to scatter or convert.
inline Ref<Datatype> type_to_keep(const Data& data, const layout::Buffer& buffer) {
  return buffer.is_contiguous() && !pml::job_is_mixed ? Ref<Datatype>() : Ref<Datatype>(*data.type);
}

/// Keeps what a blocking call uses alive, as another thread may free it during the wait.
struct InUse {
  InUse(const Data& data, Comm& comm) : type(*data.type), comm(comm) {}

  Ref<Datatype> type;
  Ref<Comm> comm;
};

[[noreturn, gnu::cold]] void throw_truncated(const pml::Outcome& outcome, Comm& comm);

inline void check_received(const pml::Outcome& outcome, Comm& comm) {
  if (outcome.truncated()) [[unlikely]]
    throw_truncated(outcome, comm);
}

/// These two take MPI_PROC_NULL as well.
void begin_send(pml::Send& send, const layout::Buffer& buffer, int dest, int tag, Comm& comm, SendMode mode,
                pml::Departure departure = pml::Departure::now);
inline void begin_receive(pml::Receive& receive, const layout::Buffer& buffer, int source, int tag, Comm& comm) {
  if (source != MPI_PROC_NULL) [[likely]]
    return pml::start_receive(receive, comm.matcher(pml::Lane::application), {source, tag}, buffer);
  receive.outcome = from_nobody;
  receive.finish();
}

class SendRequest final : public Request, public Pooled<SendRequest> {
 public:
  SendRequest(const Data& data, int dest, int tag, Comm& comm, SendMode mode, Lifetime lifetime)
      : Request(send_, comm, lifetime),
        buffer_(data.buffer()),
        type_(type_to_keep(data, buffer_)),
        dest_(dest),
        tag_(tag),
        mode_(mode) {}

  void start() override;
  void cancel() override { pml::cancel(send_); }

 private:
  pml::Send send_;
  layout::Buffer buffer_;
  Ref<Datatype> type_;
  int dest_;
  int tag_;
  SendMode mode_;
};

class ReceiveRequest final : public Request, public Pooled<ReceiveRequest> {
 public:
  ReceiveRequest(const Data& data, int source, int tag, Comm& comm, Lifetime lifetime)
      : Request(receive_, comm, lifetime), source_(source), tag_(tag) {
    receive_.buffer = data.buffer();
    type_ = type_to_keep(data, receive_.buffer);
  }

  void start() override { begin_receive(receive_, receive_.buffer, source_, tag_, *comm()); }
  void start(pml::Message& message) { pml::start_receive(receive_, message, receive_.buffer); }
  void cancel() override { pml::cancel(receive_); }
  void check() const override { check_received(receive_.outcome, *comm()); }

 private:
  pml::Receive receive_;
  Ref<Datatype> type_;
  int source_;
  int tag_;
};

/// What `try_send` could not send at once.
void send_and_wait(const Data& data, int dest, int tag, Comm& comm, SendMode mode);
MPI_Request send_later(const Data& data, int dest, int tag, Comm& comm, SendMode mode);

}  // namespace halyard::mpi
