mpi_libcore_la_SOURCES += \
  mpi/coll/shared/call.cc mpi/coll/shared/call.h \
  mpi/coll/shared/fold.cc mpi/coll/shared/fold.h \
  mpi/coll/shared/folds.h \
  mpi/coll/shared/movement.h \
  mpi/coll/shared/pending.cc mpi/coll/shared/pending.h \
  mpi/coll/shared/shared.h \
  mpi/coll/shared/shared_movement.cc \
  mpi/coll/shared/shared_reduction.cc \
  mpi/coll/shared/site.cc mpi/coll/shared/site.h \
  mpi/coll/shared/split.cc mpi/coll/shared/split.h \
  mpi/coll/shared/stream.h \
  mpi/coll/shared/tree.cc mpi/coll/shared/tree.h
