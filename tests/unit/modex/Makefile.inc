check_PROGRAMS += tests/unit/modex_tests
tests_unit_modex_tests_SOURCES = tests/unit/modex/pmi2_text_test.cc
tests_unit_modex_tests_LDADD = runtime/libruntime.la $(UNIT_LDADD)
