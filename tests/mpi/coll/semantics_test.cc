// What collectives promise besides their results: synchronisation, independence, lifetimes and errors.

#include <array>

#include "tests/mpi/coll/support.h"

namespace halyard::test {
namespace {

int sum_of_ranks() { return size_of() * (size_of() - 1) / 2; }

TEST(Semantics, BarrierWaitsForEveryRank) {
  for_each_case(0, [](const Case& c) {
    if (c.count != 1 && c.count != 3) return;
    check_call(
        c.form, [] {}, [] { return true; }, FORMS(Barrier, barrier), c.comm);
    // The last rank enters only when rank 0 has found the barrier shut.
    const int last = size_of() - 1;
    if (last == 0) return;
    if (rank_in() == last) MPI_Recv(nullptr, 0, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Ibarrier(c.comm, &request);
    if (rank_in() == 0) {
      for (int attempt = 0, done = 0; attempt < 20; ++attempt) {
        MPI_Test(&request, &done, MPI_STATUS_IGNORE);
        ASSERT_FALSE(done);
      }
      MPI_Send(nullptr, 0, MPI_INT, last, 0, MPI_COMM_WORLD);
    }
    MPI_Wait(&request, MPI_STATUS_IGNORE);
  });
}

TEST(Semantics, ManyAreUnderWayAtOnceApartFromOtherMessages) {
  int stray = 0;
  MPI_Request wildcard = MPI_REQUEST_NULL;
  MPI_Irecv(&stray, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &wildcard);
  std::vector<int> values(100);
  std::vector<MPI_Request> requests(values.size());
  for (int index = 0; index < std::ssize(values); ++index) {
    values[index] = index * rank_in();
    MPI_Iallreduce(MPI_IN_PLACE, &values[index], 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD, &requests[index]);
    if (index % 30 == 0) MPI_Barrier(MPI_COMM_WORLD);
  }
  for (int index = static_cast<int>(values.size()) - 1; index >= 0; --index) {
    MPI_Wait(&requests[index], MPI_STATUS_IGNORE);
    EXPECT_EQ(values[index], index * sum_of_ranks());
  }
  const int marker = 77;
  MPI_Send(&marker, 1, MPI_INT, rank_in(), 0, MPI_COMM_WORLD);
  MPI_Wait(&wildcard, MPI_STATUS_IGNORE);
  EXPECT_EQ(stray, marker);
}

TEST(Semantics, PersistentOnesStartInAnyOrder) {
  std::array values{rank_in(), 2 * rank_in()};
  std::array<MPI_Request, 2> requests{};
  for (const int index : {0, 1}) {
    MPI_Allreduce_init(MPI_IN_PLACE, &values[index], 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD, MPI_INFO_NULL,
                       &requests[index]);
  }
  for (const int index : {0, 1}) MPI_Start(&requests[(index + rank_in()) % 2]);
  MPI_Waitall(2, requests.data(), MPI_STATUSES_IGNORE);
  EXPECT_EQ(values, (std::array{sum_of_ranks(), 2 * sum_of_ranks()}));
  for (MPI_Request& request : requests) MPI_Request_free(&request);
}

TEST(Semantics, HandlesMayBeFreedWhileInUse) {
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Datatype type = MPI_DATATYPE_NULL;
  MPI_Op op = MPI_OP_NULL;
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  MPI_Type_vector(2, 1, 2, MPI_INT, &type);
  MPI_Type_commit(&type);
  const auto add_ends = [](void* in, void* inout, int* /*count*/, MPI_Datatype* /*type*/) {
    for (const int index : {0, 2}) static_cast<int*>(inout)[index] += static_cast<int*>(in)[index];
  };
  MPI_Op_create(add_ends, 1, &op);
  std::array values{rank_in(), -1, 1};
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Iallreduce(MPI_IN_PLACE, values.data(), 1, type, op, comm, &request);
  MPI_Op_free(&op);
  MPI_Type_free(&type);
  MPI_Comm_free(&comm);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  EXPECT_EQ(values, (std::array{sum_of_ranks(), -1, size_of()}));
}

TEST(Semantics, DisagreeingSizesAreReportedAndOverrunNothing) {
  if (size_of() == 1) return;
  for (const bool is_blocking : {true, false}) {
    for (const int count : {0, 2, 4}) {
      std::array<int, 5> values{};
      values.fill(rank_in());
      const auto broadcast = [&] {
        // The last rank is a leaf of the tree, so nobody else notices.
        const int mine = rank_in() == size_of() - 1 ? count : 3;
        if (is_blocking) return MPI_Bcast(values.data(), mine, MPI_INT, 0, MPI_COMM_WORLD);
        MPI_Request request = MPI_REQUEST_NULL;
        MPI_Ibcast(values.data(), mine, MPI_INT, 0, MPI_COMM_WORLD, &request);
        return MPI_Wait(&request, MPI_STATUS_IGNORE);
      };
      if (rank_in() == size_of() - 1 && count < 3) {
        expect_error(MPI_ERR_TRUNCATE, "sent 12 bytes where " + std::to_string(4 * count) + " were expected",
                     broadcast);
      } else {
        broadcast();
      }
      const int filled = rank_in() == size_of() - 1 ? std::min(count, 3) : 3;
      for (int i = 0; i < 5; ++i) EXPECT_EQ(values[i], i < filled ? 0 : rank_in());
    }
  }
}

TEST(Semantics, AShortContributionToAReductionIsReported) {
  if (size_of() != 2) return;
  std::array<int, 2> values{};
  expect_error(MPI_ERR_TRUNCATE, rank_in() == 0 ? "sent 8 bytes where 4" : "sent 4 bytes where 8", [&] {
    return MPI_Allreduce(MPI_IN_PLACE, values.data(), 1 + rank_in(), MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  });
}

TEST(Semantics, BadArgumentsAreQuoted) {
  std::array<int, 2> in{};
  std::array<int, 2> out{};
  MPI_Comm self = MPI_COMM_SELF;
  expect_error(MPI_ERR_ROOT, "root is 3", [&] { return MPI_Bcast(&in, 1, MPI_INT, 3, self); });
  expect_error(MPI_ERR_COUNT, "count is -2", [&] { return MPI_Reduce(&in, &out, -2, MPI_INT, MPI_SUM, 0, self); });
  expect_error(MPI_ERR_OP, "MPI_BAND", [&] { return MPI_Allreduce(&in, &out, 1, MPI_FLOAT, MPI_BAND, self); });
  expect_error(MPI_ERR_BUFFER, "sendbuf is NULL", [&] { return MPI_Scan(nullptr, &out, 1, MPI_INT, MPI_SUM, self); });
  expect_error(MPI_ERR_BUFFER, "recvbuf cannot be MPI_IN_PLACE",
               [&] { return MPI_Allgather(&in, 1, MPI_INT, MPI_IN_PLACE, 1, MPI_INT, self); });
  expect_error(MPI_ERR_BUFFER, "in both sendbuf and recvbuf",
               [&] { return MPI_Alltoall(&in, 1, MPI_INT, &in, 1, MPI_INT, self); });
  expect_error(MPI_ERR_TRUNCATE, "this rank sent 8 bytes where 4",
               [&] { return MPI_Gather(&in, 2, MPI_INT, &out, 1, MPI_INT, 0, self); });
  const int negative = -5;
  const int zero = 0;
  expect_error(MPI_ERR_COUNT, "recvcounts[0] is -5",
               [&] { return MPI_Gatherv(&in, 1, MPI_INT, &out, &negative, &zero, MPI_INT, 0, self); });
  expect_error(MPI_ERR_ARG, "displs is NULL",
               [&] { return MPI_Scatterv(&in, &zero, nullptr, MPI_INT, &out, 0, MPI_INT, 0, self); });
}

TEST(Semantics, OneBufferForSendingAndReceivingIsInPlace) {
  for (const int count : {1, 100'000}) {
    std::vector<int> values(count, 1);
    MPI_Allreduce(values.data(), values.data(), count, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    EXPECT_EQ(values, std::vector(count, size_of()));
    MPI_Reduce(values.data(), values.data(), count, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD);
    EXPECT_EQ(values, std::vector(count, size_of() * (rank_in() == 0 ? size_of() : 1)));
    values.assign(count, 1);
    MPI_Scan(values.data(), values.data(), count, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    EXPECT_EQ(values, std::vector(count, rank_in() + 1));
  }
  std::vector<int> ranks(size_of(), rank_in());
  MPI_Allgather(&ranks[rank_in()], 1, MPI_INT, ranks.data(), 1, MPI_INT, MPI_COMM_WORLD);
  for (int rank = 0; rank < size_of(); ++rank) EXPECT_EQ(ranks[rank], rank);
}

}  // namespace
}  // namespace halyard::test
