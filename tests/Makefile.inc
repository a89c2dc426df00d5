EXTRA_DIST += tests/conftest.py tests/unit/test_unit.py

# Every check program named tests/unit/*_tests is run by tests/unit/test_unit.py.
UNIT_LDADD = -lgtest_main $(GTEST_LIBS)

include tests/unit/coll/Makefile.inc
include tests/unit/launcher/Makefile.inc
include tests/unit/layout/Makefile.inc
include tests/unit/modex/Makefile.inc
include tests/unit/param/Makefile.inc
include tests/unit/rmaps/Makefile.inc
include tests/unit/transport/Makefile.inc
include tests/mpi/Makefile.inc
include tests/info/Makefile.inc
include tests/launcher/Makefile.inc
include tests/rigs/Makefile.inc
include tests/tune/Makefile.inc
include tests/verbs/Makefile.inc

# The tests use Halyard as users do: installed. PYTEST_ARGS picks some of them, as in PYTEST_ARGS='-k datatype'.
STAGE = $(abs_top_builddir)/stage
check-local: $(check_PROGRAMS)
	$(AM_V_at)$(MAKE) $(AM_MAKEFLAGS) -s install DESTDIR='$(STAGE)' >/dev/null 2>stage.log || { cat stage.log; false; }
	HALYARD_BUILD='$(abs_top_builddir)' HALYARD_PREFIX='$(STAGE)$(prefix)' HALYARD_CFLAGS='$(CFLAGS)' \
	  PYTHONDONTWRITEBYTECODE=1 $(PYTEST) -q $(abs_top_srcdir)/tests $(PYTEST_ARGS)

CLEANFILES += stage.log
clean-local:
	rm -rf '$(STAGE)' s390x
