check_PROGRAMS += tests/launcher/modex_probe
tests_launcher_modex_probe_SOURCES = tests/launcher/modex_probe.cc
tests_launcher_modex_probe_LDADD = runtime/libruntime.la

EXTRA_DIST += \
  tests/launcher/conftest.py \
  tests/launcher/pmix.lsan \
  tests/launcher/relay.c \
  tests/launcher/test_cluster_failures.py \
  tests/launcher/test_cluster_launch.py \
  tests/launcher/test_mpirun_ending.py \
  tests/launcher/test_mpirun_options.py \
  tests/launcher/test_mpirun_start.py \
  tests/launcher/test_mpirun_streams.py \
  tests/launcher/test_slurm_launch.py \
  tests/launcher/test_wrappers.py
