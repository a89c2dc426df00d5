transport_libtransport_la_SOURCES += \
  transport/pml/context.cc transport/pml/context.h \
  transport/pml/credit.cc transport/pml/credit.h \
  transport/pml/engine.cc transport/pml/engine.h \
  transport/pml/keyed_queues.cc transport/pml/keyed_queues.h \
  transport/pml/matcher.cc transport/pml/matcher.h \
  transport/pml/operation.cc transport/pml/operation.h \
  transport/pml/peer.cc transport/pml/peer.h \
  transport/pml/receiver.cc transport/pml/receiver.h \
  transport/pml/rendezvous.cc transport/pml/rendezvous.h \
  transport/pml/sender.cc transport/pml/sender.h \
  transport/pml/pml.h transport/pml/wire.h
