#pragma once

// Everything that a generated entry point uses.

#include "mpi/api/arguments.h"
#include "mpi/env/state.h"
#include "mpi/errors/errhandler.h"
#include "mpi/group/group.h"
#include "mpi/info/info.h"
#include "mpi/op/op.h"
#include "runtime/wait/library_lock.h"

#define HALYARD_EXPORT extern "C" __attribute__((visibility("default")))
