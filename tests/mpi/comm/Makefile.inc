check_PROGRAMS += tests/mpi/comm_tests tests/mpi/comm/failing
tests_mpi_comm_tests_SOURCES = \
  tests/mpi/comm/communicators_test.cc \
  tests/mpi/comm/objects_test.cc
tests_mpi_comm_tests_LDADD = $(MPI_TEST_LDADD)
tests_mpi_comm_tests_LDFLAGS = $(MPI_TEST_LINK)

tests_mpi_comm_failing_SOURCES = tests/mpi/comm/failing.c
tests_mpi_comm_failing_LDADD = libmpi_abi.la
tests_mpi_comm_failing_LDFLAGS = $(MPI_TEST_LINK)

EXTRA_DIST += tests/mpi/comm/test_comm.py
