// MPI_Init to MPI_Finalize.

#include <pthread.h>
#include <stdio_ext.h>
#include <unistd.h>

#include <cstdio>

#include "mpi/api/coll.h"
#include "mpi/api/env.h"
#include "mpi/api/mpi_error.h"
#include "mpi/api/p2p.h"
#include "mpi/coll/tuned/choice.h"
#include "mpi/coll/underway.h"
#include "mpi/comm/comm.h"
#include "mpi/datatype/datatype.h"
#include "mpi/env/state.h"
#include "mpi/op/op.h"
#include "mpi/tool/hooks.h"
#include "runtime/modex/support.h"
#include "runtime/param/param.h"
#include "runtime/wait/library_lock.h"

namespace halyard::mpi {
namespace {

// Never destroyed: an application may call MPI from its own exit handlers.
Modex* modex = nullptr;
int thread_level = MPI_THREAD_SINGLE;
pthread_t main_thread;

/// Under a launcher stdout is a pipe, where the C library would hold lines back, and lose them in a crash.
void make_output_prompt() {
  static char buffer[BUFSIZ];
  std::fflush(stdout);
  // A size of 1 means that the application turned buffering off. Only with a new buffer does glibc apply the mode to a
  // stream that has been written to.
  if (__fbufsize(stdout) != 1) std::setvbuf(stdout, buffer, _IOLBF, sizeof buffer);
}

}  // namespace

void check_thread_level(int required) {
  if (required != MPI_THREAD_SINGLE && required != MPI_THREAD_FUNNELED && required != MPI_THREAD_SERIALIZED &&
      required != MPI_THREAD_MULTIPLE) {
    throw MpiError(MPI_ERR_ARG, "required is {}, which is none of the MPI_THREAD_ constants", required);
  }
}

int init_thread(int* /*argc*/, char*** /*argv*/, int required) {
  if (phase != Phase::not_started) {
    throw MpiError(MPI_ERR_OTHER, "MPI has been {} already", phase == Phase::running ? "initialised" : "finalised");
  }
  check_thread_level(required);
  make_output_prompt();
  // First, so that the launcher can report whatever fails below once for the whole job.
  modex = Modex::connect().release();
  load_parameters();
  start_datatypes();
  start_operations();
  coll::tuned::start(*modex);
  pml::start(*modex);
  start_communicators(modex->job());
  coll::start_inquiries();

  thread_level = required;
  main_thread = pthread_self();
  if (required == MPI_THREAD_MULTIPLE) library_lock.set_threaded();
  phase = Phase::running;
  return required;
}

void init(int* argc, char*** argv) { init_thread(argc, argv, MPI_THREAD_SINGLE); }

void finalize() {
  delete_predefined_attributes();
  buffer_flush();
  coll::stop_asking();
  // Requests that the application has freed may still be under way. After the first round every message has been sent,
  // and after the second every matched one has been received, so that nobody needs this rank any more.
  for (int round = 0; round < 2; ++round) {
    pml::flush();
    barrier(resolve<Comm>(MPI_COMM_WORLD, "MPI_COMM_WORLD"), Form::blocking);
  }
  tool::before_finalize();
  coll::stop_inquiries();
  stop_communicators();
  pml::stop();
  phase = Phase::finalized;
  std::fflush(stdout);
  modex->finish();
}

bool initialized() { return phase != Phase::not_started; }
bool finalized() { return phase == Phase::finalized; }
int query_thread() { return thread_level; }
bool is_thread_main() { return pthread_equal(main_thread, pthread_self()) != 0; }

void throw_not_running() {
  throw MpiError(MPI_ERR_OTHER, "called {}", phase == Phase::finalized ? "after MPI_Finalize" : "before MPI_Init");
}

const JobInfo* current_job() { return phase == Phase::running ? &modex->job() : nullptr; }

void abort_job(int status, std::string_view message) {
  if (modex != nullptr && phase != Phase::finalized) modex->abort(status, message);
  flush_streams();
  dprintf(STDERR_FILENO, "halyard: %s\n", std::string(message).c_str());
  _exit(abort_status(status));
}

void abort(MPI_Comm /*comm*/, int errorcode) {
  abort_job(errorcode, format("MPI_Abort was called with code {}", errorcode));
}

}  // namespace halyard::mpi
