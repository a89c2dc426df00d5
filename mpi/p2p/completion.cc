// Waiting for and testing requests, one or many.

#include <algorithm>
#include <optional>

#include "mpi/api/mpi_error.h"
#include "mpi/api/p2p.h"
#include "mpi/errors/errhandler.h"
#include "mpi/p2p/request.h"
#include "mpi/p2p/status.h"
#include "transport/pml/pml.h"

namespace halyard::mpi {
namespace {

using Requests = std::span<const MPI_Request>;

/// Null for what has no operation to wait for: MPI_REQUEST_NULL, an inactive request, or a finished send.
[[gnu::always_inline]] inline Request* active(MPI_Request handle) {
  if (handle == finished_request() || handle == MPI_REQUEST_NULL) return nullptr;
  auto& request = resolve<Request>(handle, "request");
  return request.is_active() ? &request : nullptr;
}

bool is_pending(MPI_Request handle) {
  const Request* const request = active(handle);
  return request != nullptr && !request->operation().done;
}

/// Whether it is active and complete, which is what the `any` and `some` calls look for.
bool is_reportable(MPI_Request handle) {
  const Request* const request = active(handle);
  return request != nullptr ? request->operation().done : handle == finished_request();
}

/// Fills in the status of a request that is not pending, and throws its failure.
[[gnu::always_inline]] inline void report(const Request* request, MPI_Status* status) {
  if (request != nullptr) {
    fill_status(status, request->operation().outcome, request->operation().cancelled);
    request->check();
  } else if (status != MPI_STATUS_IGNORE) {
    fill_status(status, {});
    status->MPI_ERROR = MPI_SUCCESS;
  }
}

[[gnu::always_inline]] inline void retire(MPI_Request& handle, Request* request) {
  if (request == nullptr) {
    if (handle == finished_request()) handle = MPI_REQUEST_NULL;
  } else if (request->is_persistent()) {
    request->set_active(false);
  } else {
    Handles<Request>::table.remove(index_of(std::exchange(handle, MPI_REQUEST_NULL)));
    delete request;
  }
}

/// A request that failed is over too.
[[gnu::always_inline]] inline void conclude(MPI_Request& handle, Request* request, MPI_Status* status) {
  try {
    report(request, status);
  } catch (...) {
    retire(handle, request);
    throw;
  }
  retire(handle, request);
}

/// The MPI_Request_get_status calls take constant handles, and leave their requests as they are.
void conclude(const MPI_Request& /*handle*/, Request* request, MPI_Status* status) { report(request, status); }

/// Fills an array of statuses. Their MPI_ERROR fields are set only if some request has failed.
class StatusWriter {
 public:
  StatusWriter(MPI_Status* statuses, const char* function) : statuses_(statuses), function_(function) {}

  template <class Handle>
  [[gnu::always_inline]] void add(Handle& handle, Request* request) {
    MPI_Status* const status = statuses_ != MPI_STATUSES_IGNORE ? statuses_ + count_ : MPI_STATUS_IGNORE;
    try {
      conclude(handle, request, status);
      if (first_failure_ && status != MPI_STATUS_IGNORE) status->MPI_ERROR = MPI_SUCCESS;
    } catch (const MpiError& failure) {
      note(failure);
    }
    ++count_;
  }

  void finish() {
    if (first_failure_) throw MpiError(MPI_ERR_IN_STATUS, "{}", first_failure_->what()).on(first_failure_->comm());
  }

 private:
  [[gnu::cold]] void note(const MpiError& failure) {
    if (statuses_ != MPI_STATUSES_IGNORE) {
      for (int earlier = 0; earlier < count_ && !first_failure_; ++earlier) statuses_[earlier].MPI_ERROR = MPI_SUCCESS;
      statuses_[count_].MPI_ERROR = error_code_for(failure, function_);
    }
    if (!first_failure_) first_failure_ = failure;
  }

  MPI_Status* statuses_;
  const char* function_;
  int count_ = 0;
  std::optional<MpiError> first_failure_;
};

/// Whether an `any` or `some` call has its answer: something to report, or nothing left to wait for.
bool has_answer(Requests requests) {
  bool any_pending = false;
  for (const MPI_Request handle : requests) {
    if (is_reportable(handle)) return true;
    any_pending |= is_pending(handle);
  }
  return !any_pending;
}

bool test_for_answer(Requests requests) {
  return pml::test([&] { return has_answer(requests); });
}

void wait_for_answer(Requests requests) {
  pml::wait_until([&] { return has_answer(requests); });
}

template <class Handle>
void test_one(Handle& handle, MPI_Status* status, int& flag) {
  Request* const request = active(handle);
  flag = request == nullptr || pml::test([&] { return request->operation().done; });
  if (flag) conclude(handle, request, status);
}

template <class Handle>
void test_all(std::span<Handle> handles, int& flag, MPI_Status* statuses, const char* function) {
  auto first_pending = handles.begin();
  flag = pml::test([&] {
    first_pending = std::find_if(first_pending, handles.end(), is_pending);
    return first_pending == handles.end();
  });
  if (!flag) return;
  StatusWriter writer(statuses, function);
  for (Handle& handle : handles) writer.add(handle, active(handle));
  writer.finish();
}

template <class Handle>
void conclude_any(std::span<Handle> handles, int& index, MPI_Status* status) {
  const auto found = std::find_if(handles.begin(), handles.end(), is_reportable);
  index = found != handles.end() ? static_cast<int>(found - handles.begin()) : MPI_UNDEFINED;
  found != handles.end() ? conclude(*found, active(*found), status) : report(nullptr, status);
}

template <class Handle>
void test_any(std::span<Handle> handles, int& index, int& flag, MPI_Status* status) {
  index = MPI_UNDEFINED;
  flag = test_for_answer(handles);
  if (flag) conclude_any(handles, index, status);
}

template <class Handle>
void conclude_some(std::span<Handle> handles, int& count, std::span<int> indices, MPI_Status* statuses,
                   const char* function) {
  // Whatever else has arrived is worth reporting in the same call.
  if (std::any_of(handles.begin(), handles.end(), is_pending)) pml::take_arrivals();
  StatusWriter writer(statuses, function);
  count = 0;
  for (std::size_t index = 0; index < handles.size(); ++index) {
    if (!is_reportable(handles[index])) continue;
    indices[count++] = static_cast<int>(index);
    writer.add(handles[index], active(handles[index]));
  }
  if (count == 0) count = MPI_UNDEFINED;
  writer.finish();
}

template <class Handle>
void test_some(std::span<Handle> handles, int& count, std::span<int> indices, MPI_Status* statuses,
               const char* function) {
  count = 0;
  if (test_for_answer(handles)) conclude_some(handles, count, indices, statuses, function);
}

}  // namespace

void wait(MPI_Request& request, MPI_Status* status) {
  Request* const pending = active(request);
  if (pending != nullptr) pml::wait(pending->operation());
  conclude(request, pending, status);
}

void waitall(int /*count*/, std::span<MPI_Request> array_of_requests, MPI_Status* array_of_statuses) {
  StatusWriter writer(array_of_statuses, "MPI_Waitall");
  for (MPI_Request& handle : array_of_requests) {
    Request* const request = active(handle);
    if (request != nullptr) pml::wait(request->operation());
    writer.add(handle, request);
  }
  writer.finish();
}

void waitany(int /*count*/, std::span<MPI_Request> array_of_requests, int& indx, MPI_Status* status) {
  wait_for_answer(array_of_requests);
  conclude_any(array_of_requests, indx, status);
}

void waitsome(int /*incount*/, std::span<MPI_Request> array_of_requests, int& outcount, std::span<int> array_of_indices,
              MPI_Status* array_of_statuses) {
  wait_for_answer(array_of_requests);
  conclude_some(array_of_requests, outcount, array_of_indices, array_of_statuses, "MPI_Waitsome");
}

void test(MPI_Request& request, int& flag, MPI_Status* status) { test_one(request, status, flag); }

void testall(int /*count*/, std::span<MPI_Request> array_of_requests, int& flag, MPI_Status* array_of_statuses) {
  test_all(array_of_requests, flag, array_of_statuses, "MPI_Testall");
}

void testany(int /*count*/, std::span<MPI_Request> array_of_requests, int& indx, int& flag, MPI_Status* status) {
  test_any(array_of_requests, indx, flag, status);
}

void testsome(int /*incount*/, std::span<MPI_Request> array_of_requests, int& outcount, std::span<int> array_of_indices,
              MPI_Status* array_of_statuses) {
  test_some(array_of_requests, outcount, array_of_indices, array_of_statuses, "MPI_Testsome");
}

void request_get_status(MPI_Request request, int& flag, MPI_Status* status) {
  test_one(std::as_const(request), status, flag);
}

void request_get_status_all(int /*count*/, Requests array_of_requests, int& flag, MPI_Status* array_of_statuses) {
  test_all(array_of_requests, flag, array_of_statuses, "MPI_Request_get_status_all");
}

void request_get_status_any(int /*count*/, Requests array_of_requests, int& indx, int& flag, MPI_Status* status) {
  test_any(array_of_requests, indx, flag, status);
}

void request_get_status_some(int /*incount*/, Requests array_of_requests, int& outcount,
                             std::span<int> array_of_indices, MPI_Status* array_of_statuses) {
  test_some(array_of_requests, outcount, array_of_indices, array_of_statuses, "MPI_Request_get_status_some");
}

}  // namespace halyard::mpi
