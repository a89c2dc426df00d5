check_PROGRAMS += tests/unit/transport_tests
tests_unit_transport_tests_SOURCES = \
  tests/unit/transport/chooser_test.cc \
  tests/unit/transport/conformance_test.cc \
  tests/unit/transport/cpu_quota_test.cc \
  tests/unit/transport/matcher_test.cc \
  tests/unit/transport/port_contact_test.cc \
  tests/unit/transport/rails_test.cc \
  tests/unit/transport/simulated_network.h \
  tests/unit/transport/sm_test.cc
tests_unit_transport_tests_LDADD = transport/libtransport.la runtime/libruntime.la $(UNIT_LDADD)
