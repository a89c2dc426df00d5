transport_libtransport_la_SOURCES += \
  transport/btl/btl.h \
  transport/btl/chooser.cc transport/btl/chooser.h \
  transport/btl/components.cc transport/btl/components.h \
  transport/btl/limits.cc transport/btl/limits.h \
  transport/btl/rail.h \
  transport/btl/self/self.cc transport/btl/self/self.h \
  transport/btl/sm/area.cc transport/btl/sm/area.h \
  transport/btl/sm/area_pool.cc transport/btl/sm/area_pool.h \
  transport/btl/sm/doorbell.cc transport/btl/sm/doorbell.h \
  transport/btl/sm/heap.cc transport/btl/sm/heap.h \
  transport/btl/sm/peer_memory.cc transport/btl/sm/peer_memory.h \
  transport/btl/sm/ring.cc transport/btl/sm/ring.h \
  transport/btl/sm/segment.cc transport/btl/sm/segment.h \
  transport/btl/sm/sm.cc transport/btl/sm/sm.h \
  transport/btl/sm/store_tuning.cc transport/btl/sm/store_tuning.h \
  transport/btl/sm/stores.cc transport/btl/sm/stores.h \
  transport/btl/tcp/contact.cc transport/btl/tcp/contact.h \
  transport/btl/tcp/frame.h \
  transport/btl/tcp/handshake.cc transport/btl/tcp/handshake.h \
  transport/btl/tcp/poller.cc transport/btl/tcp/poller.h \
  transport/btl/tcp/stream.cc transport/btl/tcp/stream.h \
  transport/btl/tcp/tcp.cc transport/btl/tcp/tcp.h
