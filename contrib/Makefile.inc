include contrib/bench/Makefile.inc
