AC_INIT([Halyard], [0.1.0], [], [halyard])
AC_CONFIG_AUX_DIR([config])
AC_CONFIG_MACRO_DIRS([config])
AC_CONFIG_SRCDIR([runtime/error.h])
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects tar-ustar serial-tests no-define -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_PROG_CXX
AC_PROG_LN_S
AM_PROG_AR
LT_INIT([disable-static pic-only])
AM_PATH_PYTHON([3.9], [], [:])
AC_CHECK_PROGS([PYTEST], [pytest-3 pytest], [false])

AC_LANG([C++])
CXX_STANDARD=-std=c++20
AC_SUBST([CXX_STANDARD])
AC_MSG_CHECKING([whether $CXX supports C++20])
saved_CXXFLAGS=$CXXFLAGS
CXXFLAGS="$CXX_STANDARD $CXXFLAGS"
AC_COMPILE_IFELSE([AC_LANG_PROGRAM([[#include <span>]], [[std::span<int> empty; return empty.size();]])],
                  [AC_MSG_RESULT([yes])],
                  [AC_MSG_ERROR([Halyard needs a C++20 compiler, such as g++ 12 or clang 14])])
CXXFLAGS=$saved_CXXFLAGS

PKG_CHECK_MODULES([PMIX], [pmix >= 4.2])
PKG_CHECK_MODULES([HWLOC], [hwloc >= 2.1])
PKG_CHECK_MODULES([LIBEVENT], [libevent_core >= 2.1 libevent_pthreads])
dnl These three are used as headers only, so that they cannot clash with an application's copies.
PKG_CHECK_MODULES([FMT], [fmt >= 9])
PKG_CHECK_MODULES([JSON], [nlohmann_json >= 3.10])
PKG_CHECK_MODULES([XXHASH], [libxxhash >= 0.8])
PKG_CHECK_MODULES([GTEST], [gtest >= 1.11], [have_gtest=yes], [have_gtest=no])

dnl The library is loaded by the jobs that use it, so only its header and its folder are needed here.
AC_ARG_WITH([pmi2], [AS_HELP_STRING([--with-pmi2@<:@=DIR@:>@], [support srun --mpi=pmi2, with the Slurm in DIR (default: if found)])],
            [], [with_pmi2=check])
PMI2_LIBS=-ldl
AS_CASE([$with_pmi2], [yes|no|check], [],
        [CPPFLAGS="$CPPFLAGS -isystem $with_pmi2/include" PMI2_LIBS="-ldl -R$with_pmi2/lib64 -R$with_pmi2/lib"])
have_pmi2=no
AS_IF([test "$with_pmi2" != no], [AC_CHECK_HEADER([slurm/pmi2.h], [have_pmi2=yes])])
AS_CASE([$have_pmi2/$with_pmi2], [yes/*|no/no|no/check], [],
        [AC_MSG_ERROR([slurm/pmi2.h is missing; on Debian it is in libpmi2-0-dev])])
AC_SUBST([PMI2_LIBS])
AM_CONDITIONAL([WITH_PMI2], [test "$have_pmi2" = yes])

dnl The same goes for libibverbs.
AC_ARG_WITH([verbs], [AS_HELP_STRING([--with-verbs], [support InfiniBand and RoCE, with rdma-core (default: if found)])],
            [], [with_verbs=check])
have_verbs=no
AS_IF([test "$with_verbs" != no],
      [AC_CHECK_DECL([ibv_is_fork_initialized], [have_verbs=yes], [], [[#include <infiniband/verbs.h>]])])
AS_CASE([$have_verbs/$with_verbs], [yes/*|no/no|no/check], [],
        [AC_MSG_ERROR([infiniband/verbs.h of rdma-core 35 or later is missing; on Debian it is in libibverbs-dev])])
AM_CONDITIONAL([WITH_VERBS], [test "$have_verbs" = yes])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])], [], [enable_werror=no])
WARNINGS="-Wall -Wextra"
AS_IF([test "$enable_werror" = yes], [WARNINGS="$WARNINGS -Werror"])
AC_SUBST([WARNINGS])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT

AC_MSG_NOTICE([

  Halyard $PACKAGE_VERSION
    prefix       $prefix
    compiler     $CXX $CXXFLAGS
    PMIx         $($PKG_CONFIG --modversion pmix)
    PMI2         $have_pmi2 (for srun --mpi=pmi2)
    hwloc        $($PKG_CONFIG --modversion hwloc)
    libibverbs   $have_verbs (for InfiniBand and RoCE)
    transports   self sm tcp$(test "$have_verbs" = no || echo " openib")
    GoogleTest   $have_gtest (needed by make check)
])
