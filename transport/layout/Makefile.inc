transport_libtransport_la_SOURCES += transport/layout/buffer.h
