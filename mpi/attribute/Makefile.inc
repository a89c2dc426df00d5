mpi_libcore_la_SOURCES += \
  mpi/attribute/attributes.cc mpi/attribute/attributes.h \
  mpi/attribute/comm_attributes.cc
