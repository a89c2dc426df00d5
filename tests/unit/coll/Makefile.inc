check_PROGRAMS += tests/unit/coll_tests
tests_unit_coll_tests_SOURCES = \
  tests/unit/coll/pattern_test.cc \
  tests/unit/coll/recorder.cc tests/unit/coll/recorder.h
tests_unit_coll_tests_LDADD = $(ALL_PARAMETERS_LDADD) $(UNIT_LDADD)
tests_unit_coll_tests_LDFLAGS = $(ALL_PARAMETERS_LINK)
