mpi_libcore_la_SOURCES += mpi/coll/neighbour/neighbour.cc
