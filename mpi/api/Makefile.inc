API_GENERATOR = mpi/api/generator/c_binding.py mpi/api/generator/generate.py mpi/api/generator/kinds.py \
  mpi/api/generator/table.py
API_TABLE = mpi/api/table/attribute.api mpi/api/table/coll.api mpi/api/table/comm.api mpi/api/table/datatype.api \
  mpi/api/table/env.api mpi/api/table/errors.api mpi/api/table/group.api mpi/api/table/info.api mpi/api/table/op.api \
  mpi/api/table/neighbour.api mpi/api/table/p2p.api mpi/api/table/tool.api mpi/api/table/topo.api \
  mpi/api/table/constants.txt
API_HEADERS_ = mpi/api/attribute.h mpi/api/coll.h mpi/api/comm.h mpi/api/datatype.h mpi/api/env.h mpi/api/errors.h \
  mpi/api/group.h mpi/api/info.h mpi/api/neighbour.h mpi/api/op.h mpi/api/p2p.h mpi/api/tool.h mpi/api/topo.h
API_ENTRIES = mpi/api/attribute_entries.cc mpi/api/coll_entries.cc mpi/api/comm_entries.cc \
  mpi/api/datatype_entries.cc mpi/api/env_entries.cc mpi/api/errors_entries.cc mpi/api/group_entries.cc \
  mpi/api/info_entries.cc mpi/api/neighbour_entries.cc mpi/api/op_entries.cc mpi/api/p2p_entries.cc \
  mpi/api/tool_entries.cc mpi/api/topo_entries.cc
API_GENERATED = include/mpi.h $(API_HEADERS_) $(API_ENTRIES)

# Generated files are distributed, so that a tarball builds without Python.
$(API_GENERATED): $(API_GENERATOR) $(API_TABLE) mpi/api/mpi.h.in configure.ac
	$(AM_V_GEN)$(PYTHON) -B $(top_srcdir)/mpi/api/generator/generate.py --version $(PACKAGE_VERSION) $@

BUILT_SOURCES += $(API_GENERATED)
MAINTAINERCLEANFILES = $(API_GENERATED)
EXTRA_DIST += $(API_GENERATOR) $(API_TABLE) mpi/api/mpi.h.in mpi/api/table/README.md mpi/api/exports.map
include_HEADERS = include/mpi.h

mpi_libcore_la_SOURCES += $(API_HEADERS_) \
  mpi/api/arguments.cc mpi/api/arguments.h \
  mpi/api/callbacks.cc mpi/api/callbacks.h \
  mpi/api/data.h \
  mpi/api/handles.cc mpi/api/handles.h \
  mpi/api/mpi_error.h \
  mpi/api/types.h

lib_LTLIBRARIES = libmpi_abi.la
libmpi_abi_la_SOURCES = $(API_ENTRIES) mpi/api/entry.h
libmpi_abi_la_LIBADD = mpi/libcore.la transport/libtransport.la runtime/libruntime.la
# It is never unloaded, as stdout's buffer and PMIx's thread outlast a dlclose.
libmpi_abi_la_LDFLAGS = -version-info 1:0:0 -Wl,--version-script=$(top_srcdir)/mpi/api/exports.map -Wl,--as-needed \
  -Wl,-z,nodelete
EXTRA_libmpi_abi_la_DEPENDENCIES = mpi/api/exports.map
