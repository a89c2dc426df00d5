noinst_LTLIBRARIES += runtime/libruntime.la
runtime_libruntime_la_SOURCES = \
  runtime/bytes.h \
  runtime/cpu.h \
  runtime/error.cc runtime/error.h \
  runtime/function_ref.h \
  runtime/interfaces.cc runtime/interfaces.h \
  runtime/intrusive_list.h \
  runtime/little_endian.h \
  runtime/owned.h \
  runtime/representation.h \
  runtime/secret.h \
  runtime/text.cc runtime/text.h
runtime_libruntime_la_LIBADD =

include runtime/modex/Makefile.inc
include runtime/param/Makefile.inc
include runtime/wait/Makefile.inc
