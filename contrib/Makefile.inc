EXTRA_DIST += contrib/cross-build contrib/examples/hello.c contrib/quickstart contrib/runtests contrib/setup.sh

include contrib/bench/Makefile.inc
