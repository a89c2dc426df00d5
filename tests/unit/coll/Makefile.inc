check_PROGRAMS += tests/unit/coll_tests
tests_unit_coll_tests_SOURCES = \
  tests/unit/coll/pattern_test.cc \
  tests/unit/coll/recorder.cc tests/unit/coll/recorder.h
tests_unit_coll_tests_LDADD = mpi/libcore.la transport/libtransport.la runtime/libruntime.la $(UNIT_LDADD)
