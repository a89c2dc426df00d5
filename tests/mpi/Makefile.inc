include tests/mpi/coll/Makefile.inc
include tests/mpi/comm/Makefile.inc
include tests/mpi/datatype/Makefile.inc
include tests/mpi/p2p/Makefile.inc
