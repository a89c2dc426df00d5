mpi_libcore_la_SOURCES += \
  mpi/coll/tuned/algorithms.h \
  mpi/coll/tuned/allgather.h \
  mpi/coll/tuned/allreduce.h \
  mpi/coll/tuned/alltoall.h \
  mpi/coll/tuned/barrier.h \
  mpi/coll/tuned/bcast.h \
  mpi/coll/tuned/built_in.h \
  mpi/coll/tuned/catalogue.cc mpi/coll/tuned/catalogue.h \
  mpi/coll/tuned/choice.cc mpi/coll/tuned/choice.h \
  mpi/coll/tuned/comm_tuning.h \
  mpi/coll/tuned/for_immediate.cc \
  mpi/coll/tuned/for_schedule.cc \
  mpi/coll/tuned/forcing.cc mpi/coll/tuned/forcing.h \
  mpi/coll/tuned/gather_scatter.h \
  mpi/coll/tuned/hypercube.h \
  mpi/coll/tuned/instantiate.h \
  mpi/coll/tuned/json_tree.cc mpi/coll/tuned/json_tree.h \
  mpi/coll/tuned/reduce.h \
  mpi/coll/tuned/reduce_scatter.h \
  mpi/coll/tuned/ring.h \
  mpi/coll/tuned/rules.cc mpi/coll/tuned/rules.h \
  mpi/coll/tuned/rules_classic.cc \
  mpi/coll/tuned/rules_formats.h \
  mpi/coll/tuned/rules_json.cc \
  mpi/coll/tuned/scan.h \
  mpi/coll/tuned/tree.cc mpi/coll/tuned/tree.h
