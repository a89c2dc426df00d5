mpi_libcore_la_SOURCES += \
  mpi/comm/census.cc mpi/comm/census.h \
  mpi/comm/comm.cc mpi/comm/comm.h \
  mpi/comm/creation.cc \
  mpi/comm/inline.h
