EXTRA_DIST += contrib/examples/hello.c contrib/quickstart contrib/runtests contrib/setup.sh

include contrib/bench/Makefile.inc
