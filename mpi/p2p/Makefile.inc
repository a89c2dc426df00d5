mpi_libcore_la_SOURCES += \
  mpi/p2p/buffered.cc mpi/p2p/buffered.h \
  mpi/p2p/completion.cc \
  mpi/p2p/exchange.cc \
  mpi/p2p/inline.h \
  mpi/p2p/packed_copy.h \
  mpi/p2p/pooled.h \
  mpi/p2p/probe.cc \
  mpi/p2p/request.cc mpi/p2p/request.h \
  mpi/p2p/status.cc mpi/p2p/status.h \
  mpi/p2p/transfer.cc mpi/p2p/transfer.h
