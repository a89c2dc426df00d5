transport_libtransport_la_SOURCES += \
  transport/btl/openib/openib.h \
  transport/btl/openib/openib_params.cc transport/btl/openib/openib_params.h \
  transport/btl/openib/port_contact.cc transport/btl/openib/port_contact.h

if WITH_VERBS
transport_libtransport_la_SOURCES += \
  transport/btl/openib/openib.cc \
  transport/btl/openib/adapter.cc transport/btl/openib/adapter.h \
  transport/btl/openib/datagrams.cc transport/btl/openib/datagrams.h \
  transport/btl/openib/handshaker.cc transport/btl/openib/handshaker.h \
  transport/btl/openib/locality.cc transport/btl/openib/locality.h \
  transport/btl/openib/port.cc transport/btl/openib/port.h \
  transport/btl/openib/queue_parts.cc transport/btl/openib/queue_parts.h \
  transport/btl/openib/rc_connection.cc transport/btl/openib/rc_connection.h \
  transport/btl/openib/rc_rail.cc transport/btl/openib/rc_rail.h \
  transport/btl/openib/rdma.cc transport/btl/openib/rdma.h \
  transport/btl/openib/registrations.cc transport/btl/openib/registrations.h \
  transport/btl/openib/send_queue.cc transport/btl/openib/send_queue.h \
  transport/btl/openib/service_thread.cc transport/btl/openib/service_thread.h \
  transport/btl/openib/shared_queues.cc transport/btl/openib/shared_queues.h \
  transport/btl/openib/unmap_monitor.cc transport/btl/openib/unmap_monitor.h \
  transport/btl/openib/verbs.cc transport/btl/openib/verbs.h
else
transport_libtransport_la_SOURCES += transport/btl/openib/without_verbs.cc
endif
