runtime_libruntime_la_SOURCES += \
  runtime/modex/modex.cc runtime/modex/modex.h \
  runtime/modex/pmi2_client.h \
  runtime/modex/pmi2_text.cc runtime/modex/pmi2_text.h \
  runtime/modex/pmix_client.cc runtime/modex/pmix_client.h \
  runtime/modex/pmix_support.cc runtime/modex/pmix_support.h \
  runtime/modex/singleton.cc runtime/modex/singleton.h \
  runtime/modex/support.cc runtime/modex/support.h
runtime_libruntime_la_LIBADD += $(PMIX_LIBS)

if WITH_PMI2
runtime_libruntime_la_SOURCES += runtime/modex/pmi2_client.cc runtime/modex/pmi2_library.cc runtime/modex/pmi2_library.h
runtime_libruntime_la_LIBADD += $(PMI2_LIBS)
else
runtime_libruntime_la_SOURCES += runtime/modex/pmi2_absent.cc
endif
