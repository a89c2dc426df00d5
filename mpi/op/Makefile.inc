mpi_libcore_la_SOURCES += \
  mpi/op/kernels.cc mpi/op/kernels.h \
  mpi/op/op.cc mpi/op/op.h \
  mpi/op/reduction.cc
