check_PROGRAMS += tests/mpi/coll_tests
tests_mpi_coll_tests_SOURCES = \
  tests/mpi/coll/movement_test.cc \
  tests/mpi/coll/reduction_test.cc \
  tests/mpi/coll/semantics_test.cc \
  tests/mpi/coll/support.cc tests/mpi/coll/support.h
tests_mpi_coll_tests_LDADD = $(MPI_TEST_LDADD)
tests_mpi_coll_tests_LDFLAGS = $(MPI_TEST_LINK)
EXTRA_DIST += tests/mpi/coll/test_coll.py
