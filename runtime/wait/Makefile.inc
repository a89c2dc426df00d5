runtime_libruntime_la_SOURCES += \
  runtime/wait/cpu_quota.cc runtime/wait/cpu_quota.h \
  runtime/wait/library_lock.cc runtime/wait/library_lock.h \
  runtime/wait/patience.cc runtime/wait/patience.h \
  runtime/wait/sleeper.cc runtime/wait/sleeper.h
