mpi_libcore_la_SOURCES += \
  mpi/topo/cartesian.cc \
  mpi/topo/dims.cc \
  mpi/topo/topology.cc mpi/topo/topology.h
