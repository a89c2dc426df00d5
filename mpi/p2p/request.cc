#include "mpi/p2p/request.h"

#include "mpi/api/mpi_error.h"
#include "mpi/api/p2p.h"
#include "transport/pml/pml.h"

namespace halyard::mpi {
namespace {

class Orphan final : pml::Task {
 public:
  explicit Orphan(std::unique_ptr<Request> request) : request_(std::move(request)) {
    request_->operation().follower = this;
  }

 private:
  void run() override { delete this; }

  std::unique_ptr<Request> request_;
};

[[noreturn]] void throw_not_persistent() {
  throw MpiError(MPI_ERR_REQUEST, "the request is not persistent").note("only what an _init call made can be started");
}

}  // namespace

void Request::start() { throw_not_persistent(); }

void Request::cancel() { throw MpiError(MPI_ERR_REQUEST, "a request of this kind cannot be cancelled").on(comm_); }

void delete_when_done(std::unique_ptr<Request> request) {
  if (request->is_active() && !request->operation().done) {
    new Orphan(std::move(request));
    // A process that only sends has no other occasion to finish such requests.
    pml::test([] { return false; });
  }
}

void start(MPI_Request& request) {
  if (request == finished_request()) throw_not_persistent();
  auto& persistent = resolve<Request>(request, "request");
  try {
    if (!persistent.is_persistent()) throw_not_persistent();
    if (persistent.is_active()) {
      throw MpiError(MPI_ERR_REQUEST, "the request is still active").note("wait for it before starting it again");
    }
    persistent.operation().reset();
    persistent.start();
  } catch (MpiError& error) {
    throw std::move(error).on(persistent.comm());
  }
  persistent.set_active(true);
}

void startall(int /*count*/, std::span<MPI_Request> array_of_requests) {
  for (MPI_Request& request : array_of_requests) start(request);
}

void cancel(MPI_Request& request) {
  if (request == finished_request()) return;
  auto& pending = resolve<Request>(request, "request");
  if (pending.is_active()) pending.cancel();
}

void request_free(MPI_Request& request) {
  if (request != finished_request()) {
    std::unique_ptr<Request> freed(&resolve<Request>(request, "request"));
    Handles<Request>::table.remove(index_of(request));
    delete_when_done(std::move(freed));
  }
  request = MPI_REQUEST_NULL;
}

}  // namespace halyard::mpi
