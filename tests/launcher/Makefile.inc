check_PROGRAMS += tests/launcher/modex_probe
tests_launcher_modex_probe_SOURCES = tests/launcher/modex_probe.cc
tests_launcher_modex_probe_LDADD = runtime/libruntime.la
