# Run by test_openib.py, in the guest of tests/rigs/verbs-vm.
check_PROGRAMS += tests/mpi/verbs_tests
tests_mpi_verbs_tests_SOURCES = tests/verbs/busy_peer_test.cc tests/verbs/registration_test.cc
tests_mpi_verbs_tests_LDADD = $(MPI_TEST_LDADD)
tests_mpi_verbs_tests_LDFLAGS = $(MPI_TEST_LINK)
EXTRA_DIST += tests/verbs/conftest.py tests/verbs/serve tests/verbs/test_openib.py
