#include "tests/mpi/harness.h"

#include <cstdio>
#include <cstdlib>

namespace halyard::test {
namespace {

class KeepRanksInStep : public testing::EmptyTestEventListener {
  void OnTestStart(const testing::TestInfo& test) override {
    test_ = std::string(test.test_suite_name()) + "." + test.name();
    MPI_Barrier(MPI_COMM_WORLD);
  }

  void OnTestPartResult(const testing::TestPartResult& result) override {
    if (!result.failed()) return;
    std::fprintf(stderr, "rank %d failed %s at %s:%d\n%s\n", rank_in(), test_.c_str(), result.file_name(),
                 result.line_number(), result.message());
    MPI_Abort(MPI_COMM_WORLD, 1);
  }

  std::string test_;
};

void set_handlers(MPI_Errhandler handler) {
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
  MPI_Comm_set_errhandler(MPI_COMM_SELF, handler);
}

}  // namespace

int rank_in(MPI_Comm comm) {
  int rank = 0;
  MPI_Comm_rank(comm, &rank);
  return rank;
}

int size_of(MPI_Comm comm) {
  int size = 0;
  MPI_Comm_size(comm, &size);
  return size;
}

void expect_error(int error_class, const std::string& text, const std::function<int()>& call) {
  set_handlers(MPI_ERRORS_RETURN);
  const int code = call();
  set_handlers(MPI_ERRORS_ARE_FATAL);

  char message[MPI_MAX_ERROR_STRING];
  int length = 0;
  int actual_class = MPI_SUCCESS;
  MPI_Error_string(code, message, &length);
  MPI_Error_class(code, &actual_class);
  EXPECT_EQ(actual_class, error_class) << message << "\nexpected: " << text;
  EXPECT_NE(std::string(message).find(text), std::string::npos) << message << "\nexpected: " << text;
}

}  // namespace halyard::test

int main(int argc, char** argv) {
  const int required = std::getenv("HALYARD_TEST_THREADS") != nullptr ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE;
  int provided = 0;
  MPI_Init_thread(&argc, &argv, required, &provided);
  testing::InitGoogleTest(&argc, argv);
  auto& listeners = testing::UnitTest::GetInstance()->listeners();
  if (halyard::test::rank_in() != 0) delete listeners.Release(listeners.default_result_printer());
  listeners.Append(new halyard::test::KeepRanksInStep);
  const int status = RUN_ALL_TESTS();
  MPI_Finalize();
  return status;
}
