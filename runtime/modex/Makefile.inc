runtime_libruntime_la_SOURCES += runtime/modex/modex.h
