// Mistakes that leave a rank waiting for a transfer that will never happen.

#include <unistd.h>

#include "tests/mpi/coll/controls.h"
#include "tests/mpi/coll/support.h"

namespace halyard::test {
namespace {

/// Among more than 8 ranks, where empty blocks are not sent. This rank expects or sends words as given, by peer.
int exchange(Form form, std::pair<int, int> sent, std::pair<int, int> expected) {
  std::vector<int> send_counts(size_of());
  std::vector<int> receive_counts(size_of());
  const std::vector<int> zeros(size_of());
  send_counts[sent.first] = sent.second;
  receive_counts[expected.first] = expected.second;
  Words out(sent.second + 1);
  Words in(expected.second + 1);
  const auto call = [&](auto function, auto... request) {
    return function(out.data(), send_counts.data(), zeros.data(), MPI_UINT32_T, in.data(), receive_counts.data(),
                    zeros.data(), MPI_UINT32_T, MPI_COMM_WORLD, request...);
  };
  if (form == Form::blocking) return call(MPI_Alltoallv);
  MPI_Request request = MPI_REQUEST_NULL;
  call(MPI_Ialltoallv, &request);
  return MPI_Wait(&request, MPI_STATUS_IGNORE);
}

class Disagreement : public testing::Test {
  void SetUp() override { write_control("coll_base_inquiry_delay", 1); }
};

TEST_F(Disagreement, AboutAnEmptyBlockIsReported) {
  const Forced forced("alltoallv", 1);
  const int rank = rank_in();
  const std::pair nothing{0, 0};
  for (const Form form : {Form::blocking, Form::nonblocking}) {
    if (rank == 0) {
      expect_error(MPI_ERR_TRUNCATE, "rank 1 has made this call without sending", [&] {
        return exchange(form, nothing, {1, 1});
      });
    } else if (rank == 2) {
      expect_error(MPI_ERR_TRUNCATE, "rank 3 has made this call without receiving", [&] {
        return exchange(form, {3, 1 << 20}, nothing);
      });
    } else if (rank == 4 || rank == 5) {
      expect_error(MPI_ERR_TRUNCATE, "without sending", [&] { return exchange(form, nothing, {rank ^ 1, 1}); });
    } else {
      exchange(form, nothing, nothing);
    }
  }
}

TEST_F(Disagreement, IsNotMadeOutOfARankThatIsLate) {
  const Forced forced("allreduce", 3);
  // Rank 1 is asked before it has begun the call, and rank 0 while it is outside MPI.
  if (rank_in() == 1) MPI_Recv(nullptr, 0, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  if (rank_in() == 0) {
    sleep(2);
    MPI_Send(nullptr, 0, MPI_INT, 1, 0, MPI_COMM_WORLD);
  }
  int value = 1;
  MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  EXPECT_EQ(value, size_of());
}

/// Ends the job. With rules/crossed.txt the root waits for blocks, and the others wait for it to call for them.
TEST(Fatal, SizesOnEitherSideOfALimit) {
  write_control("coll_base_inquiry_delay", 1);
  Words in(1000);
  Words out(in.size() * size_of());
  const int count = rank_in() == 0 ? 1 : 1000;
  MPI_Gather(in.data(), count, MPI_UINT32_T, out.data(), count, MPI_UINT32_T, 0, MPI_COMM_WORLD);
}

}  // namespace
}  // namespace halyard::test
