mpi_libcore_la_SOURCES += \
  mpi/coll/accumulator.h \
  mpi/coll/allgather.cc \
  mpi/coll/allreduce.cc \
  mpi/coll/alltoall.cc \
  mpi/coll/arguments.h \
  mpi/coll/barrier.cc \
  mpi/coll/bcast.cc \
  mpi/coll/blocks.cc mpi/coll/blocks.h \
  mpi/coll/direct.h \
  mpi/coll/executor.cc mpi/coll/executor.h \
  mpi/coll/gather_scatter.cc \
  mpi/coll/immediate.cc mpi/coll/immediate.h \
  mpi/coll/locality.cc mpi/coll/locality.h \
  mpi/coll/pieces.cc mpi/coll/pieces.h \
  mpi/coll/reduce.cc \
  mpi/coll/reduce_scatter.cc \
  mpi/coll/run.h \
  mpi/coll/scan.cc \
  mpi/coll/schedule.cc mpi/coll/schedule.h \
  mpi/coll/scratch.cc mpi/coll/scratch.h \
  mpi/coll/team.h \
  mpi/coll/underway.cc mpi/coll/underway.h \
  mpi/coll/within.h

include mpi/coll/hierarchy/Makefile.inc
include mpi/coll/shared/Makefile.inc
include mpi/coll/tuned/Makefile.inc
