noinst_LTLIBRARIES += launcher/libcommon.la launcher/liblauncher.la

# What mpirun and the compiler wrappers share.
launcher_libcommon_la_SOURCES = \
  launcher/command.cc launcher/command.h \
  launcher/installation.cc launcher/installation.h
nodist_launcher_libcommon_la_SOURCES = launcher/configured.cc
CLEANFILES += launcher/configured.cc
launcher/configured.cc: Makefile
	$(AM_V_GEN)$(MKDIR_P) launcher && printf '%s\n' '#include "launcher/installation.h"' \
	  'const halyard::launcher::Configured halyard::launcher::configured{' \
	  '"$(VERSION)", "$(bindir)", "$(includedir)", "$(libdir)", R"($(CC))", R"($(CXX))",' \
	  "\"$${HOSTNAME:-$$(uname -n)}\"};" >$@

# host/ runs one host's ranks, tree/ connects hosts, daemon/ is one host's place in that tree, job/ decides for the job,
# and mpirun/ turns a command line into one.
launcher_liblauncher_la_SOURCES = \
  launcher/event_loop.cc launcher/event_loop.h \
  launcher/messages.h \
  launcher/reaper.cc launcher/reaper.h \
  launcher/signals.cc launcher/signals.h \
  launcher/slurm.cc launcher/slurm.h \
  launcher/daemon/agent.cc launcher/daemon/agent.h \
  launcher/daemon/exchange.cc launcher/daemon/exchange.h \
  launcher/daemon/node.cc launcher/daemon/node.h \
  launcher/host/environment.cc launcher/host/environment.h \
  launcher/host/events.h \
  launcher/host/executable.cc launcher/host/executable.h \
  launcher/host/host.cc launcher/host/host.h \
  launcher/host/line_buffer.h \
  launcher/host/pipes.cc launcher/host/pipes.h \
  launcher/host/plan.h \
  launcher/host/pmix_server.cc launcher/host/pmix_server.h \
  launcher/host/process.cc launcher/host/process.h \
  launcher/job/input.cc launcher/job/input.h \
  launcher/job/job.cc launcher/job/job.h \
  launcher/job/line_format.cc launcher/job/line_format.h \
  launcher/job/output.cc launcher/job/output.h \
  launcher/job/planner.h \
  launcher/job/policy.cc launcher/job/policy.h \
  launcher/job/referee.cc launcher/job/referee.h \
  launcher/job/roster.cc launcher/job/roster.h \
  launcher/job/writer.cc launcher/job/writer.h \
  launcher/mpirun/command_line.cc launcher/mpirun/command_line.h \
  launcher/mpirun/help.cc \
  launcher/mpirun/invocation.h \
  launcher/mpirun/option_values.cc launcher/mpirun/option_values.h \
  launcher/mpirun/options.cc launcher/mpirun/options.h \
  launcher/mpirun/planning.cc launcher/mpirun/planning.h \
  launcher/mpirun/remote_start.cc launcher/mpirun/remote_start.h \
  launcher/mpirun/report.cc launcher/mpirun/report.h \
  launcher/mpirun/settings.cc launcher/mpirun/settings.h \
  launcher/mpirun/survey.cc launcher/mpirun/survey.h \
  launcher/tree/children.cc launcher/tree/children.h \
  launcher/tree/codec.cc launcher/tree/codec.h \
  launcher/tree/dialler.cc launcher/tree/dialler.h \
  launcher/tree/doorman.cc launcher/tree/doorman.h \
  launcher/tree/fields.h \
  launcher/tree/handshake.cc launcher/tree/handshake.h \
  launcher/tree/link.cc launcher/tree/link.h \
  launcher/tree/shape.h \
  launcher/tree/sockets.cc launcher/tree/sockets.h \
  launcher/tree/ticket.cc launcher/tree/ticket.h \
  launcher/tree/uplink.cc launcher/tree/uplink.h
launcher_liblauncher_la_LIBADD = $(LIBEVENT_LIBS) $(HWLOC_LIBS)
LAUNCHER_LIBS = launcher/liblauncher.la launcher/libcommon.la rmaps/librmaps.la runtime/libruntime.la

bin_PROGRAMS += launcher/daemon/halyardd launcher/mpirun/mpirun launcher/wrapper/mpicc
launcher_daemon_halyardd_SOURCES = launcher/daemon/main.cc
launcher_daemon_halyardd_LDADD = $(LAUNCHER_LIBS)
launcher_daemon_halyardd_LDFLAGS = -Wl,--as-needed
launcher_mpirun_mpirun_SOURCES = launcher/mpirun/main.cc
launcher_mpirun_mpirun_LDADD = launcher/liblauncher.la launcher/libcommon.la $(ALL_PARAMETERS_LDADD)
launcher_mpirun_mpirun_LDFLAGS = $(ALL_PARAMETERS_LINK)
launcher_wrapper_mpicc_SOURCES = launcher/wrapper/main.cc
launcher_wrapper_mpicc_LDADD = launcher/libcommon.la runtime/libruntime.la

CXX_WRAPPERS = mpicxx mpic++ mpiCC
INSTALL_HOOKS += install-launcher-links
UNINSTALL_HOOKS += uninstall-launcher-links
install-launcher-links: uninstall-launcher-links
	cd '$(DESTDIR)$(bindir)' && $(LN_S) mpirun mpiexec && for name in $(CXX_WRAPPERS); do $(LN_S) mpicc $$name; done
uninstall-launcher-links:
	for name in mpiexec $(CXX_WRAPPERS); do rm -f '$(DESTDIR)$(bindir)'/$$name; done

include launcher/info/Makefile.inc
include launcher/tune/Makefile.inc
