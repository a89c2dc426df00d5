check_PROGRAMS += tests/mpi/tool_tests tests/mpi/tool/lifetime
tests_mpi_tool_tests_SOURCES = \
  tests/mpi/tool/events_test.cc \
  tests/mpi/tool/support.h \
  tests/mpi/tool/variables_test.cc
tests_mpi_tool_tests_LDADD = $(MPI_TEST_LDADD)
tests_mpi_tool_tests_LDFLAGS = $(MPI_TEST_LINK)

tests_mpi_tool_lifetime_SOURCES = tests/mpi/tool/lifetime.c
tests_mpi_tool_lifetime_LDADD = libmpi_abi.la
tests_mpi_tool_lifetime_LDFLAGS = $(MPI_TEST_LINK)

EXTRA_DIST += tests/mpi/tool/test_tool.py
