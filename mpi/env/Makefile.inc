mpi_libcore_la_SOURCES += mpi/env/inquiry.cc mpi/env/lifetime.cc mpi/env/memory.cc mpi/env/state.h
