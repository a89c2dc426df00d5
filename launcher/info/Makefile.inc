# ALL_PARAMETERS: a program with these in its _LDFLAGS and _LDADD knows every parameter of the MPI library, since whole
# archives keep the objects that nothing refers to. Their code is never run, and so never read from disk.
ALL_PARAMETERS_LDADD = rmaps/librmaps.la transport/libtransport.la runtime/libruntime.la
ALL_PARAMETERS_ARCHIVES = rmaps/.libs/librmaps.a,transport/.libs/libtransport.a,runtime/.libs/libruntime.a
ALL_PARAMETERS_LDFLAGS = -Wl,--whole-archive,$(ALL_PARAMETERS_ARCHIVES),--no-whole-archive -Wl,--as-needed
