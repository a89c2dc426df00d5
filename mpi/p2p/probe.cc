#include "mpi/api/mpi_error.h"
#include "mpi/p2p/inline.h"

namespace halyard::mpi {

/// What an MPI_Message names.
struct Reserved {
  pml::Message& message;
  Ref<Comm> comm;
};

HALYARD_HANDLES(Reserved, MPI_Message, MPI_MESSAGE_NULL, "message", MPI_ERR_ARG);

namespace {

struct Probe {
  int source;
  int tag;
  Ref<Comm> comm;

  pml::Matcher& matcher() const { return comm->matcher(pml::Lane::application); }
  const pml::Message* find() const { return pml::find_message(matcher(), {source, tag}); }
  bool operator()() const { return source == MPI_PROC_NULL || find() != nullptr; }

  /// These two are for when it has found something.
  void report(MPI_Status* status) const {
    fill_status(status, source == MPI_PROC_NULL ? from_nobody : pml::describe(*find()));
  }
  MPI_Message reserve(MPI_Status* status) const {
    report(status);
    if (source == MPI_PROC_NULL) return MPI_MESSAGE_NO_PROC;
    return as_handle<MPI_Message>(
        Handles<Reserved>::table.add(new Reserved{*pml::take_message(matcher(), {source, tag}), comm}));
  }
};

}  // namespace

void probe(int source, int tag, Comm& comm, MPI_Status* status) {
  const Probe probe{source, tag, comm};
  pml::wait_until(probe);
  probe.report(status);
}

bool iprobe(int source, int tag, Comm& comm, MPI_Status* status) {
  const Probe probe{source, tag, comm};
  if (!pml::test(probe)) return false;
  probe.report(status);
  return true;
}

MPI_Message mprobe(int source, int tag, Comm& comm, MPI_Status* status) {
  const Probe probe{source, tag, comm};
  pml::wait_until(probe);
  return probe.reserve(status);
}

void improbe(int source, int tag, Comm& comm, bool& flag, MPI_Message& message, MPI_Status* status) {
  const Probe probe{source, tag, comm};
  flag = pml::test(probe);
  message = flag ? probe.reserve(status) : MPI_MESSAGE_NULL;
}

MPI_Request imrecv(const Data& buf, MPI_Message& message) {
  if (message == MPI_MESSAGE_NO_PROC) {
    message = MPI_MESSAGE_NULL;
    return irecv(buf, MPI_PROC_NULL, MPI_ANY_TAG, resolve<Comm>(MPI_COMM_SELF, "comm"));
  }
  const std::unique_ptr<Reserved> reserved(&resolve<Reserved>(message, "message"));
  Handles<Reserved>::table.remove(index_of(std::exchange(message, MPI_MESSAGE_NULL)));
  auto request =
      std::make_unique<ReceiveRequest>(buf, MPI_ANY_SOURCE, MPI_ANY_TAG, *reserved->comm, Request::Lifetime::once);
  request->start(reserved->message);
  return publish(std::move(request));
}

void mrecv(const Data& buf, MPI_Message& message, MPI_Status* status) {
  MPI_Request request = imrecv(buf, message);
  wait(request, status);
}

}  // namespace halyard::mpi
