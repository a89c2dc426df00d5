runtime_libruntime_la_SOURCES += runtime/param/param.h
