#pragma once

#include <limits>
#include <memory>

#include "mpi/api/types.h"
#include "transport/pml/operation.h"

namespace halyard::mpi {

/// What an MPI_Request names. It is complete when its operation is done.
class Request : Pinned {
 public:
  enum class Lifetime : bool { once, persistent };

  virtual ~Request() = default;

  /// Begins a persistent request's operation, whose `done` has just been cleared.
  virtual void start();
  virtual void cancel();
  /// Throws the `MpiError` with which the finished operation failed, if it did.
  virtual void check() const {}

  pml::Operation& operation() const { return operation_; }
  const Ref<Comm>& comm() const { return comm_; }
  bool is_persistent() const { return lifetime_ == Lifetime::persistent; }
  bool is_active() const { return active_; }
  void set_active(bool active) { active_ = active; }

 protected:
  /// Leave the `follower` of `operation` alone: MPI_Request_free uses it.
  Request(pml::Operation& operation, Ref<Comm> comm, Lifetime lifetime)
      : operation_(operation), comm_(std::move(comm)), lifetime_(lifetime), active_(!is_persistent()) {}

 private:
  pml::Operation& operation_;
  Ref<Comm> comm_;
  Lifetime lifetime_;
  bool active_;
};

HALYARD_HANDLES(Request, MPI_Request, MPI_REQUEST_NULL, "request", MPI_ERR_REQUEST);

/// Hands a request to the application, whose wait, test or free deletes it.
inline MPI_Request publish(std::unique_ptr<Request> request) {
  const auto handle = as_handle<MPI_Request>(Handles<Request>::table.add(request.get()));
  static_cast<void>(request.release());
  return handle;
}

/// Stands for every send that was over when its call returned. It is in no table, and needs no freeing.
inline MPI_Request finished_request() { return as_handle<MPI_Request>(std::numeric_limits<int>::max()); }

/// Gets rid of a request once its operation is done.
void delete_when_done(std::unique_ptr<Request> request);

}  // namespace halyard::mpi
