check_PROGRAMS += tests/mpi/values_tests tests/mpi/cluster/member
tests_mpi_values_tests_SOURCES = tests/mpi/cluster/values_test.cc
tests_mpi_values_tests_LDADD = $(MPI_TEST_LDADD)
tests_mpi_values_tests_LDFLAGS = $(MPI_TEST_LINK)

tests_mpi_cluster_member_SOURCES = tests/mpi/cluster/member.c
tests_mpi_cluster_member_LDADD = libmpi_abi.la
tests_mpi_cluster_member_LDFLAGS = $(MPI_TEST_LINK)

EXTRA_DIST += \
  tests/mpi/cluster/conftest.py \
  tests/mpi/cluster/test_direct_launch.py \
  tests/mpi/cluster/test_mixed_hosts.py \
  tests/mpi/cluster/test_three_hosts.py
