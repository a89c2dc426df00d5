check_PROGRAMS += tests/unit/rmaps_tests tests/unit/rmaps_benchmark
tests_unit_rmaps_tests_SOURCES = \
  tests/unit/rmaps/input_test.cc \
  tests/unit/rmaps/placement_test.cc \
  tests/unit/rmaps/property_test.cc \
  tests/unit/rmaps/support.cc tests/unit/rmaps/support.h
tests_unit_rmaps_tests_LDADD = rmaps/librmaps.la runtime/libruntime.la $(UNIT_LDADD)

tests_unit_rmaps_benchmark_SOURCES = tests/unit/rmaps/benchmark.cc
tests_unit_rmaps_benchmark_LDADD = rmaps/librmaps.la runtime/libruntime.la

EXTRA_DIST += tests/unit/rmaps/data tests/unit/rmaps/test_placement.py
