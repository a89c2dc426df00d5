check_PROGRAMS += tests/unit/layout_tests
tests_unit_layout_tests_SOURCES = tests/unit/layout/conversion_test.cc tests/unit/layout/layout_test.cc
tests_unit_layout_tests_LDADD = transport/libtransport.la runtime/libruntime.la $(UNIT_LDADD)
