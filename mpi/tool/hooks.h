#pragma once

// What the rest of the library tells the tool interface. Callers hold the library lock.

namespace halyard::mpi::tool {

/// No more messages will move, and the communicators and transports are about to go.
void before_finalize();

/// A call has failed, and its error handler is next.
void note_error(int error_class, int code);

}  // namespace halyard::mpi::tool
