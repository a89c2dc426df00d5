runtime_libruntime_la_SOURCES += \
  runtime/modex/modex.cc runtime/modex/modex.h \
  runtime/modex/pmix_client.cc runtime/modex/pmix_client.h \
  runtime/modex/pmix_support.cc runtime/modex/pmix_support.h \
  runtime/modex/singleton.cc runtime/modex/singleton.h \
  runtime/modex/support.cc runtime/modex/support.h
runtime_libruntime_la_LIBADD += $(PMIX_LIBS)
