check_PROGRAMS += tests/mpi/network_tests
tests_mpi_network_tests_SOURCES = \
  tests/mpi/network/bit_flips.cc tests/mpi/network/bit_flips.h \
  tests/mpi/network/sockets_test.cc \
  tests/mpi/network/stream_test.cc
tests_mpi_network_tests_LDADD = $(MPI_TEST_LDADD)
tests_mpi_network_tests_LDFLAGS = $(MPI_TEST_LINK)
EXTRA_DIST += tests/mpi/network/test_network.py
