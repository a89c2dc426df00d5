mpi_libcore_la_SOURCES += \
  mpi/datatype/reprieve.h \
  mpi/datatype/arrays.cc \
  mpi/datatype/constructors.cc \
  mpi/datatype/datatype.cc mpi/datatype/datatype.h \
  mpi/datatype/definition.h \
  mpi/datatype/fortran_kinds.cc \
  mpi/datatype/inquiries.cc \
  mpi/datatype/labels.cc \
  mpi/datatype/pack.cc \
  mpi/datatype/predefined.cc \
  mpi/datatype/type_map.cc mpi/datatype/type_map.h
