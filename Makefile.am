ACLOCAL_AMFLAGS = -I config

AM_CPPFLAGS = -I$(top_srcdir) -Iinclude -I$(top_srcdir)/include $(PMIX_CFLAGS) $(HWLOC_CFLAGS) $(LIBEVENT_CFLAGS) \
  $(FMT_CFLAGS) $(JSON_CFLAGS) $(XXHASH_CFLAGS)
AM_CXXFLAGS = $(CXX_STANDARD) $(WARNINGS) -pthread -fvisibility=hidden -fvisibility-inlines-hidden
AM_CFLAGS = $(WARNINGS)

bin_PROGRAMS =
check_PROGRAMS =
noinst_LTLIBRARIES =
BUILT_SOURCES =
CLEANFILES =
EXTRA_DIST = autogen.sh setup.cfg CHANGELOG.md README.md docs
# Folders add their own targets to these, since Automake allows one hook of each name.
INSTALL_HOOKS =
UNINSTALL_HOOKS =

include runtime/Makefile.inc
include rmaps/Makefile.inc
include transport/Makefile.inc
include mpi/Makefile.inc
include launcher/Makefile.inc
include tests/Makefile.inc
include contrib/Makefile.inc

install-exec-hook: $(INSTALL_HOOKS)
uninstall-hook: $(UNINSTALL_HOOKS)
