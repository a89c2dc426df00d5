mpi_libcore_la_SOURCES += \
  mpi/group/group.cc mpi/group/group.h \
  mpi/group/rank_map.cc mpi/group/rank_map.h
