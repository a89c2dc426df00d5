check_PROGRAMS += tests/mpi/p2p_tests
tests_mpi_p2p_tests_SOURCES = \
  tests/mpi/p2p/calls_test.cc \
  tests/mpi/p2p/protocol_test.cc \
  tests/mpi/p2p/random_test.cc \
  tests/mpi/p2p/support.h \
  tests/mpi/p2p/threads_test.cc
tests_mpi_p2p_tests_LDADD = tests/mpi/datatype/librandom_type.la $(MPI_TEST_LDADD)
tests_mpi_p2p_tests_LDFLAGS = $(MPI_TEST_LINK)
EXTRA_DIST += tests/mpi/p2p/test_p2p.py
