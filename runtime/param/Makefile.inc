runtime_libruntime_la_SOURCES += \
  runtime/param/check.cc \
  runtime/param/files.cc runtime/param/files.h \
  runtime/param/param.cc runtime/param/param.h \
  runtime/param/selection.cc runtime/param/selection.h \
  runtime/param/settings.cc runtime/param/settings.h \
  runtime/param/value.cc runtime/param/value.h \
  runtime/text_file.cc runtime/text_file.h \
  runtime/words.cc runtime/words.h

nodist_runtime_libruntime_la_SOURCES = runtime/param/sysconfdir.cc
CLEANFILES += runtime/param/sysconfdir.cc
runtime/param/sysconfdir.cc: config.status
	$(AM_V_GEN)$(MKDIR_P) runtime/param && printf '%s\n' '#include "runtime/param/files.h"' \
	  'const char* const halyard::configured_sysconfdir = "$(sysconfdir)";' >$@
