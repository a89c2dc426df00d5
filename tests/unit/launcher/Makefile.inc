check_PROGRAMS += tests/unit/launcher_tests
tests_unit_launcher_tests_SOURCES = \
  tests/unit/launcher/codec_test.cc \
  tests/unit/launcher/command_line_test.cc \
  tests/unit/launcher/lines_test.cc \
  tests/unit/launcher/referee_test.cc \
  tests/unit/launcher/slurm_test.cc \
  tests/unit/launcher/tree_test.cc
tests_unit_launcher_tests_LDADD = launcher/liblauncher.la launcher/libcommon.la rmaps/librmaps.la \
  runtime/libruntime.la $(UNIT_LDADD)
