# Each suite is a GoogleTest program that every rank runs; see harness.h.
check_LTLIBRARIES = tests/mpi/libharness.la
tests_mpi_libharness_la_SOURCES = tests/mpi/harness.cc tests/mpi/harness.h
MPI_TEST_LDADD = tests/mpi/libharness.la libmpi_abi.la $(GTEST_LIBS)
MPI_TEST_LINK = -no-install
EXTRA_DIST += tests/mpi/test_library.py

include tests/mpi/cluster/Makefile.inc
include tests/mpi/coll/Makefile.inc
include tests/mpi/coll_shared/Makefile.inc
include tests/mpi/comm/Makefile.inc
include tests/mpi/datatype/Makefile.inc
include tests/mpi/network/Makefile.inc
include tests/mpi/p2p/Makefile.inc
include tests/mpi/tool/Makefile.inc
include tests/mpi/topo/Makefile.inc
