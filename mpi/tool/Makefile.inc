mpi_libcore_la_SOURCES += \
  mpi/tool/categories.cc \
  mpi/tool/control.cc \
  mpi/tool/delivery.cc mpi/tool/delivery.h \
  mpi/tool/events.cc \
  mpi/tool/hooks.h \
  mpi/tool/interface.cc \
  mpi/tool/items.cc mpi/tool/items.h \
  mpi/tool/measures.cc \
  mpi/tool/objects.h \
  mpi/tool/performance.cc
