check_PROGRAMS += tests/mpi/coll_shared_tests
tests_mpi_coll_shared_tests_SOURCES = \
  tests/mpi/coll_shared/results_test.cc \
  tests/mpi/coll_shared/trial.cc tests/mpi/coll_shared/trial.h \
  tests/mpi/coll_shared/ways_test.cc
tests_mpi_coll_shared_tests_LDADD = $(MPI_TEST_LDADD)
tests_mpi_coll_shared_tests_LDFLAGS = $(MPI_TEST_LINK)
EXTRA_DIST += tests/mpi/coll_shared/test_coll_shared.py
