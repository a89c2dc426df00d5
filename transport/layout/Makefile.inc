transport_libtransport_la_SOURCES += \
  transport/layout/buffer.h \
  transport/layout/layout.cc transport/layout/layout.h \
  transport/layout/move.cc transport/layout/move.h \
  transport/layout/piece.cc transport/layout/piece.h \
  transport/layout/shape.cc transport/layout/shape.h \
  transport/layout/signature.cc transport/layout/signature.h \
  transport/layout/simd.cc transport/layout/simd.h
