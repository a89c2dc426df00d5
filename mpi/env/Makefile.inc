mpi_libcore_la_SOURCES += mpi/env/state.h
