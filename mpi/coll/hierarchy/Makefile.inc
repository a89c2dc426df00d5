mpi_libcore_la_SOURCES += \
  mpi/coll/hierarchy/hierarchy.cc mpi/coll/hierarchy/hierarchy.h \
  mpi/coll/hierarchy/hosts.cc mpi/coll/hierarchy/hosts.h \
  mpi/coll/hierarchy/on_host.h
