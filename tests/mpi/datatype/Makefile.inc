check_LTLIBRARIES += tests/mpi/datatype/librandom_type.la
tests_mpi_datatype_librandom_type_la_SOURCES = tests/mpi/datatype/random_type.cc tests/mpi/datatype/random_type.h

check_PROGRAMS += tests/mpi/datatype_tests
tests_mpi_datatype_tests_SOURCES = \
  tests/mpi/datatype/constructors_test.cc \
  tests/mpi/datatype/external_test.cc \
  tests/mpi/datatype/op_test.cc \
  tests/mpi/datatype/pack_test.cc \
  tests/mpi/datatype/support.h
tests_mpi_datatype_tests_LDADD = tests/mpi/datatype/librandom_type.la $(MPI_TEST_LDADD)
tests_mpi_datatype_tests_LDFLAGS = $(MPI_TEST_LINK)
EXTRA_DIST += tests/mpi/datatype/test_datatype.py
