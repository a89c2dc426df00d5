# Programs link this, then runtime/libruntime.la.
noinst_LTLIBRARIES += rmaps/librmaps.la
rmaps_librmaps_la_SOURCES = \
  rmaps/allocation.cc rmaps/allocation.h \
  rmaps/dealing.cc \
  rmaps/display.cc rmaps/display.h \
  rmaps/host.h \
  rmaps/host_list.cc rmaps/host_list.h \
  rmaps/job.h \
  rmaps/machine.cc rmaps/machine.h \
  rmaps/numbering.cc \
  rmaps/options.h \
  rmaps/pinning.cc \
  rmaps/placement.cc rmaps/placement.h \
  rmaps/policy.cc rmaps/policy.h \
  rmaps/rankfile.cc rmaps/rankfile.h \
  rmaps/request.cc rmaps/request.h \
  rmaps/rules.cc rmaps/rules.h \
  rmaps/seating.cc \
  runtime/topology.cc runtime/topology.h
# topology.cc is built here and not into libruntime, so that ranks do not link hwloc for the launcher's sake.
rmaps_librmaps_la_LIBADD = $(HWLOC_LIBS)
