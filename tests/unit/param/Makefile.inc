check_PROGRAMS += tests/unit/param_tests
tests_unit_param_tests_SOURCES = \
  tests/unit/param/param_test.cc \
  tests/unit/param/support.h \
  tests/unit/param/text_file_test.cc
tests_unit_param_tests_LDADD = runtime/libruntime.la $(UNIT_LDADD)
