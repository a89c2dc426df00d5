mpi_libcore_la_SOURCES += \
  mpi/comm/comm.cc mpi/comm/comm.h \
  mpi/comm/inline.h
