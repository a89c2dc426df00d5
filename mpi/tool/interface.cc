// MPI_T_init_thread to MPI_T_finalize. They nest, and MPI's own lifetime may lie anywhere among them.

#include "mpi/api/tool.h"
#include "mpi/env/state.h"
#include "mpi/tool/delivery.h"
#include "mpi/tool/hooks.h"
#include "runtime/param/param.h"
#include "runtime/wait/library_lock.h"

namespace halyard::mpi {
namespace {

constinit Count initialisations = 0;

template <class T>
void withdraw_all() {
  T::for_each([](T& object) { withdraw(object); });
}

}  // namespace

int t_init_thread(int required) {
  check_thread_level(required);
  try {
    load_parameters();
  } catch (const Error& error) {
    // MPI_Init will meet the same bad setting, and can say which it is.
    throw MpiError(MPI_T_ERR_CANNOT_INIT, "{}", error.what());
  }
  // A tool's thread looks at what the application's threads change, so from now on those take the lock too.
  if (required == MPI_THREAD_MULTIPLE) library_lock.set_threaded();
  ++initialisations;
  return required;
}

void t_finalize() {
  if (initialisations == 1) {
    EventRegistration::for_each(tool::close);
    tool::deliver(MPI_T_CB_REQUIRE_NONE);
  }
  // Other threads may have called MPI_T during the callbacks.
  if (initialisations == 0 || --initialisations != 0) return;
  withdraw_all<ControlHandle>();
  withdraw_all<PerformanceHandle>();
  withdraw_all<PerformanceSession>();
}

void enter_tool_call() {
  tool::deliver(MPI_T_CB_REQUIRE_NONE);
  if (initialisations == 0) throw MpiError(MPI_T_ERR_NOT_INITIALIZED, "MPI_T is not initialised");
}

int tool_error_code(const std::exception& failure) {
  if (dynamic_cast<const std::bad_alloc*>(&failure) != nullptr) return MPI_T_ERR_MEMORY;
  const auto* error = dynamic_cast<const MpiError*>(&failure);
  return error != nullptr && error->code() >= MPI_T_ERR_CANNOT_INIT ? error->code() : MPI_T_ERR_INVALID;
}

void tool::before_finalize() {
  deliver(MPI_T_CB_REQUIRE_MPI_RESTRICTED);
  // Handles count from their own start, so only those that exist now could see the transports' counts vanish.
  if (initialisations != 0) freeze_counters();
  EventRegistration::for_each(unbind);
  PerformanceHandle::for_each([](PerformanceHandle& handle) { handle.comm = {}; });
}

}  // namespace halyard::mpi
