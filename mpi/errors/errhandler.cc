#include "mpi/errors/errhandler.h"

#include "mpi/api/errors.h"
#include "mpi/comm/comm.h"
#include "mpi/env/state.h"
#include "mpi/tool/hooks.h"
#include "runtime/wait/library_lock.h"

namespace halyard::mpi {
namespace {

// These handles are valid from the moment the library is loaded.
[[gnu::constructor]] void predefine_handlers() {
  const auto add = [](Errhandler* handler, MPI_Errhandler constant) {
    handler->retain();
    predefine(*handler, constant);
  };
  add(new Errhandler, MPI_ERRORS_ARE_FATAL);
  add(new Errhandler, MPI_ERRORS_ABORT);
  add(new Errhandler([](int, int) {}), MPI_ERRORS_RETURN);
}

/// Errors that belong to no communicator go to MPI_COMM_SELF. Before MPI 4.0 they went to MPI_COMM_WORLD, and they
/// still do for programs that never set the handler of MPI_COMM_SELF.
constinit bool self_has_own_handler = false;

/// Null while MPI is not running.
Comm* comm_in_charge(const std::exception& failure, MPI_Comm named) {
  if (const auto* error = dynamic_cast<const MpiError*>(&failure); error != nullptr && error->comm()) {
    return error->comm().get();
  }
  MPI_Comm fallback = self_has_own_handler ? MPI_COMM_SELF : MPI_COMM_WORLD;
  for (MPI_Comm handle : {named == MPI_COMM_SELF ? fallback : named, fallback}) {
    if (Handles<Comm>::table.find(handle) != nullptr) return &resolve<Comm>(handle, "comm");
  }
  return nullptr;
}

void handle(Comm* comm, int code, FunctionRef<std::string()> message) {
  const int status = class_of(code).value_or(MPI_ERR_UNKNOWN);
  if (comm == nullptr) abort_job(status, message());
  // The application's function may replace the handler, or free the communicator.
  const Ref<Comm> kept = *comm;
  const Ref<Errhandler> handler = comm->errhandler();
  if (handler->is_fatal()) {
    abort_job(status, halyard::format("{}\n  errors on {} are fatal; MPI_Comm_set_errhandler changes that", message(),
                                      comm->describe()));
  }
  handler->call(comm->handle_value(), code);
}

}  // namespace

int report_failure(const std::exception& failure, const char* function, MPI_Comm comm) {
  const AlwaysLocked lock;
  const int code = error_code_for(failure, function);
  tool::note_error(class_of(code).value_or(MPI_ERR_UNKNOWN), code);
  handle(comm_in_charge(failure, comm), code, [&] { return describe_failure(failure, function); });
  return code;
}

Ref<Errhandler> comm_create_errhandler(ErrorFunction comm_errhandler_fn) {
  return make_ref<Errhandler>(std::move(comm_errhandler_fn));
}

void comm_set_errhandler(Comm& comm, Errhandler& errhandler) {
  comm.set_errhandler(errhandler);
  if (handle_of(comm) == MPI_COMM_SELF) self_has_own_handler = true;
}

Ref<Errhandler> comm_get_errhandler(Comm& comm) { return comm.errhandler(); }

void comm_call_errhandler(Comm& comm, int errorcode) {
  handle(&comm, errorcode, [&] {
    return halyard::format("MPI_Comm_call_errhandler: the application raised error {}: {}", errorcode,
                           describe_code(errorcode).value_or("no such code"));
  });
}

// The entry point withdraws the handle, and any handler's may be withdrawn.
void errhandler_free(Errhandler& /*errhandler*/) {}

}  // namespace halyard::mpi
