# ALL_PARAMETERS: a program with these in its _LDFLAGS and _LDADD knows every parameter of the MPI library, since whole
# archives keep the objects that nothing refers to. Their code is never run, and so never read from disk.
ALL_PARAMETERS_LDADD = rmaps/librmaps.la mpi/libcore.la transport/libtransport.la runtime/libruntime.la
MPI_ARCHIVES = mpi/.libs/libcore.a,transport/.libs/libtransport.a,runtime/.libs/libruntime.a
ALL_PARAMETERS_LINK = -Wl,--whole-archive,rmaps/.libs/librmaps.a,$(MPI_ARCHIVES),--no-whole-archive -Wl,--as-needed

bin_PROGRAMS += launcher/info/halyard_info
launcher_info_halyard_info_SOURCES = \
  launcher/info/catalogue.cc launcher/info/catalogue.h \
  launcher/info/formats.cc launcher/info/formats.h \
  launcher/info/main.cc
launcher_info_halyard_info_LDADD = launcher/liblauncher.la launcher/libcommon.la $(ALL_PARAMETERS_LDADD)
launcher_info_halyard_info_LDFLAGS = -Wl,--whole-archive,launcher/.libs/liblauncher.a,--no-whole-archive \
  $(ALL_PARAMETERS_LINK)

INSTALL_HOOKS += install-info-link
UNINSTALL_HOOKS += uninstall-info-link
install-info-link: uninstall-info-link
	cd '$(DESTDIR)$(bindir)' && $(LN_S) halyard_info ompi_info
uninstall-info-link:
	rm -f '$(DESTDIR)$(bindir)/ompi_info'

# Rewrites the manual's reference, after a parameter's declaration has changed.
.PHONY: parameter-reference
parameter-reference: launcher/info/halyard_info
	{ sed '/^<!-- generated/q' $(srcdir)/docs/parameters.md && launcher/info/halyard_info --markdown --show-unselected; } >parameters.md
	mv parameters.md $(srcdir)/docs/parameters.md
