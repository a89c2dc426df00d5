mpi_libcore_la_SOURCES += \
  mpi/coll/barrier.cc \
  mpi/coll/executor.cc mpi/coll/executor.h \
  mpi/coll/immediate.cc mpi/coll/immediate.h \
  mpi/coll/pieces.h \
  mpi/coll/run.h \
  mpi/coll/schedule.cc mpi/coll/schedule.h \
  mpi/coll/scratch.cc mpi/coll/scratch.h \
  mpi/coll/team.h
