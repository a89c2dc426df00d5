transport_libtransport_la_SOURCES += \
  transport/layout/buffer.h \
  transport/layout/conversion.cc transport/layout/conversion.h \
  transport/layout/external32.cc transport/layout/external32.h \
  transport/layout/layout.cc transport/layout/layout.h \
  transport/layout/long_double.cc transport/layout/long_double.h \
  transport/layout/move.cc transport/layout/move.h \
  transport/layout/piece.cc transport/layout/piece.h \
  transport/layout/shape.cc transport/layout/shape.h \
  transport/layout/signature.cc transport/layout/signature.h \
  transport/layout/sketch.cc transport/layout/sketch.h \
  transport/layout/simd.cc transport/layout/simd.h
