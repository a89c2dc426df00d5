mpi_libcore_la_SOURCES += \
  mpi/info/environment.cc mpi/info/environment.h \
  mpi/info/info.cc mpi/info/info.h
