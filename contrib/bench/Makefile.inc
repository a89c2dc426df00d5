EXTRA_DIST += \
  contrib/bench/README.md \
  contrib/bench/driver/__init__.py \
  contrib/bench/driver/cli.py \
  contrib/bench/driver/distance.py \
  contrib/bench/driver/machine.py \
  contrib/bench/driver/mpis.py \
  contrib/bench/driver/program.py \
  contrib/bench/driver/report.py \
  contrib/bench/driver/runner.py \
  contrib/bench/driver/samples.py \
  contrib/bench/install-peers \
  contrib/bench/program/buffer.cc \
  contrib/bench/program/buffer.h \
  contrib/bench/program/case.cc \
  contrib/bench/program/case.h \
  contrib/bench/program/collectives.cc \
  contrib/bench/program/datatypes.cc \
  contrib/bench/program/idle.cc \
  contrib/bench/program/main.cc \
  contrib/bench/program/point_to_point.cc \
  contrib/bench/program/point_to_point.h \
  contrib/bench/program/probe.cc \
  contrib/bench/program/probe.h \
  contrib/bench/program/sampler.cc \
  contrib/bench/program/sampler.h \
  contrib/bench/run
