#pragma once

#include <vector>

#include "tests/mpi/harness.h"

// MPI_T calls no error handler, so every code has to be looked at.
#define EXPECT_OK(call) EXPECT_EQ(call, MPI_SUCCESS)

namespace halyard::test {

/// The tests leave their handles to MPI_T_finalize, as tools do.
class WithTool : public testing::Test {
 protected:
  void SetUp() override {
    int provided = 0;
    EXPECT_OK(MPI_T_init_thread(MPI_THREAD_SINGLE, &provided));
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  }
  void TearDown() override {
    MPI_Comm_free(&comm);
    EXPECT_OK(MPI_T_finalize());
  }

  static int control_index(const std::string& name) {
    int index = -1;
    EXPECT_OK(MPI_T_cvar_get_index(name.c_str(), &index)) << name;
    return index;
  }
  static MPI_T_cvar_handle control(const std::string& name) {
    MPI_T_cvar_handle handle = MPI_T_CVAR_HANDLE_NULL;
    int count = 0;
    EXPECT_OK(MPI_T_cvar_handle_alloc(control_index(name), nullptr, &handle, &count));
    return handle;
  }
  template <class T>
  static int write(const std::string& name, T value) {
    return MPI_T_cvar_write(control(name), &value);
  }
  template <class T>
  static T read(const std::string& name) {
    T value{};
    EXPECT_OK(MPI_T_cvar_read(control(name), &value));
    return value;
  }

  MPI_Comm comm = MPI_COMM_NULL;
  const int rank = rank_in();
  const int size = size_of();
  const int next = (rank + 1) % size;
  const int previous = (rank + size - 1) % size;
};

}  // namespace halyard::test
