#pragma once

// How events reach their callbacks. An event may be raised anywhere, even in the middle of a poll, so it is only queued
// there. One thread at a time then runs callbacks, without the library lock, so none has to be thread-safe.

#include "mpi/tool/items.h"

namespace halyard::mpi::tool {

/// Has it listen to a communicator's queues, if it is bound to one.
void bind(EventRegistration& registration, Ref<Comm> comm);
void unbind(EventRegistration& registration);

/// It gets no more events. The next `deliver` runs its last callbacks and withdraws its handle.
void close(EventRegistration& registration);

/// For the kinds that are bound to no object.
void raise(EventKind kind, const Event::Elements& elements);

/// Runs the callbacks that are due and at least so safe, unless callbacks are being run already.
void deliver(MPI_T_cb_safety required);

}  // namespace halyard::mpi::tool
