#pragma once

// Every rank runs every test, with a barrier between tests. The first failure on any rank ends the job, as the others
// might wait for that rank for ever. Errors on MPI_COMM_WORLD and MPI_COMM_SELF are fatal, so tests need not check
// return codes. The thread level is MPI_THREAD_MULTIPLE if HALYARD_TEST_THREADS is set.

#include <gtest/gtest.h>
#include <mpi.h>

#include <functional>
#include <string>

namespace halyard::test {

int rank_in(MPI_Comm comm = MPI_COMM_WORLD);
int size_of(MPI_Comm comm = MPI_COMM_WORLD);

/// Runs `call` with errors returned, and expects an error of this class whose message contains `text`.
void expect_error(int error_class, const std::string& text, const std::function<int()>& call);

}  // namespace halyard::test
