noinst_LTLIBRARIES += mpi/libcore.la
mpi_libcore_la_SOURCES =

include mpi/api/Makefile.inc
include mpi/attribute/Makefile.inc
include mpi/coll/Makefile.inc
include mpi/coll/neighbour/Makefile.inc
include mpi/comm/Makefile.inc
include mpi/datatype/Makefile.inc
include mpi/env/Makefile.inc
include mpi/errors/Makefile.inc
include mpi/group/Makefile.inc
include mpi/info/Makefile.inc
include mpi/op/Makefile.inc
include mpi/p2p/Makefile.inc
include mpi/tool/Makefile.inc
include mpi/topo/Makefile.inc
