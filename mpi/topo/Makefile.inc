mpi_libcore_la_SOURCES += \
  mpi/topo/cartesian.cc \
  mpi/topo/dims.cc \
  mpi/topo/distributed_graph.cc \
  mpi/topo/graph.cc \
  mpi/topo/neighbourhood.cc mpi/topo/neighbourhood.h \
  mpi/topo/topology.cc mpi/topo/topology.h
