noinst_LTLIBRARIES += transport/libtransport.la
transport_libtransport_la_SOURCES =

include transport/btl/Makefile.inc
include transport/btl/openib/Makefile.inc
include transport/layout/Makefile.inc
include transport/pml/Makefile.inc
