check_PROGRAMS += tests/mpi/coll_tests tests/mpi/tuned_tests
COLL_CHECKS = \
  tests/mpi/coll/checks.h \
  tests/mpi/coll/movement.cc \
  tests/mpi/coll/reduction.cc \
  tests/mpi/coll/support.cc tests/mpi/coll/support.h

tests_mpi_coll_tests_SOURCES = $(COLL_CHECKS) \
  tests/mpi/coll/movement_test.cc \
  tests/mpi/coll/reduction_test.cc \
  tests/mpi/coll/semantics_test.cc
tests_mpi_coll_tests_LDADD = $(MPI_TEST_LDADD)
tests_mpi_coll_tests_LDFLAGS = $(MPI_TEST_LINK)

tests_mpi_tuned_tests_SOURCES = $(COLL_CHECKS) \
  tests/mpi/coll/algorithms_test.cc \
  tests/mpi/coll/controls.cc tests/mpi/coll/controls.h \
  tests/mpi/coll/disagreement_test.cc \
  tests/mpi/coll/patterns.h \
  tests/mpi/coll/steering_test.cc
tests_mpi_tuned_tests_LDADD = $(MPI_TEST_LDADD)
tests_mpi_tuned_tests_LDFLAGS = $(MPI_TEST_LINK)

EXTRA_DIST += \
  tests/mpi/coll/rules \
  tests/mpi/coll/test_coll.py \
  tests/mpi/coll/test_rules_files.py
