bin_PROGRAMS += launcher/tune/halyard_tune
launcher_tune_halyard_tune_SOURCES = \
  launcher/tune/calls.cc launcher/tune/calls.h \
  launcher/tune/contest.cc launcher/tune/contest.h \
  launcher/tune/main.cc \
  launcher/tune/options.cc launcher/tune/options.h \
  launcher/tune/rules_file.cc launcher/tune/rules_file.h \
  launcher/tune/steering.cc launcher/tune/steering.h
# It calls MPI as any program does, and takes only the catalogue and the rules' formats from the archives.
launcher_tune_halyard_tune_LDADD = libmpi_abi.la mpi/libcore.la runtime/libruntime.la
# An installation that has been moved still finds its own library.
launcher_tune_halyard_tune_LDFLAGS = -Wl,--as-needed \
  -Wl,-rpath,'$$ORIGIN'/"$$(realpath -ms --relative-to='$(bindir)' '$(libdir)')"
