mpi_libcore_la_SOURCES += \
  mpi/errors/classes.cc mpi/errors/classes.h \
  mpi/errors/codes.cc mpi/errors/codes.h \
  mpi/errors/errhandler.cc mpi/errors/errhandler.h
