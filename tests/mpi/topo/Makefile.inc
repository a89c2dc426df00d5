check_PROGRAMS += tests/mpi/topo_tests
tests_mpi_topo_tests_SOURCES = \
  tests/mpi/topo/graph_test.cc \
  tests/mpi/topo/neighbour_test.cc
tests_mpi_topo_tests_LDADD = $(MPI_TEST_LDADD)
tests_mpi_topo_tests_LDFLAGS = $(MPI_TEST_LINK)

EXTRA_DIST += tests/mpi/topo/test_topo.py
