// Which way collectives take, what that costs, and how it fails.

#include <sys/stat.h>

#include <algorithm>
#include <filesystem>

#include "tests/mpi/harness.h"

namespace halyard::test {
namespace {

/// How many messages this rank sends by a transport during `calls`.
unsigned long long messages_by(const std::string& transport, const std::function<void()>& calls) {
  int ignored = 0;
  int index = 0;
  MPI_T_pvar_session session{};
  MPI_T_pvar_handle handle{};
  unsigned long long messages = ~0ULL;
  MPI_T_init_thread(MPI_THREAD_SINGLE, &ignored);
  MPI_T_pvar_get_index(("btl_" + transport + "_messages_sent").c_str(), MPI_T_PVAR_CLASS_COUNTER, &index);
  MPI_T_pvar_session_create(&session);
  MPI_T_pvar_handle_alloc(session, index, nullptr, &handle, &ignored);
  MPI_T_pvar_start(session, handle);
  calls();
  MPI_T_pvar_read(session, handle, &messages);
  MPI_T_pvar_session_free(&session);
  MPI_T_finalize();
  return messages;
}

void call_the_six(MPI_Comm comm) {
  std::vector<int> in(size_of(comm), 1);
  std::vector<int> out(size_of(comm));
  MPI_Barrier(comm);
  MPI_Bcast(in.data(), 1, MPI_INT, 0, comm);
  MPI_Reduce(in.data(), out.data(), 1, MPI_INT, MPI_SUM, 0, comm);
  MPI_Allgather(in.data(), 1, MPI_INT, out.data(), 1, MPI_INT, comm);
  MPI_Alltoall(in.data(), 1, MPI_INT, out.data(), 1, MPI_INT, comm);
  MPI_Allreduce(in.data(), out.data(), 1, MPI_INT, MPI_SUM, comm);
  ASSERT_EQ(out[0], size_of(comm));
}

bool sends_messages(MPI_Comm comm) {
  call_the_six(comm);
  return messages_by("sm", [&] { call_the_six(comm); }) != 0;
}

MPI_Comm duplicate(MPI_Comm comm = MPI_COMM_WORLD) {
  MPI_Comm copy = MPI_COMM_NULL;
  MPI_Comm_dup(comm, &copy);
  return copy;
}

/// Of the host's shared memory, once all ranks have come here.
std::int64_t bytes_in_use() {
  MPI_Barrier(MPI_COMM_WORLD);
  struct stat status {};
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd")) {
    std::error_code closed;
    if (read_symlink(entry.path(), closed).string().starts_with("/memfd:halyard")) stat(entry.path().c_str(), &status);
  }
  MPI_Barrier(MPI_COMM_WORLD);
  return status.st_blocks * 512;
}

TEST(OneHost, NoMessagesAreSent) {
  EXPECT_FALSE(sends_messages(MPI_COMM_WORLD));
  const auto nonblocking = [] {
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Ibarrier(MPI_COMM_WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
  };
  EXPECT_EQ(messages_by("sm", nonblocking), 0);
}

TEST(OneHost, AFirstNonblockingCallDoesNotWait) {
  MPI_Comm comm = duplicate();
  MPI_Request request = MPI_REQUEST_NULL;
  if (rank_in() == 1) MPI_Recv(nullptr, 0, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Ibarrier(comm, &request);
  if (rank_in() == 0) MPI_Send(nullptr, 0, MPI_INT, 1, 0, MPI_COMM_WORLD);
  EXPECT_FALSE(sends_messages(comm));
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Comm_free(&comm);
}

TEST(OneHost, MemoryIsGivenBack) {
  std::vector<int> values(200'000);
  const auto use_one = [&](int count) {
    MPI_Comm comm = duplicate();
    MPI_Allreduce(MPI_IN_PLACE, values.data(), count, MPI_INT, MPI_SUM, comm);
    MPI_Comm_free(&comm);
  };
  const std::int64_t before = bytes_in_use();
  ASSERT_GT(before, 0);
  for (int round = 0; round < 6000 / size_of() / size_of(); ++round) use_one(1);
  use_one(200'000);
  // What is left are some areas' notices, and the cells of the rings that carried the messages.
  EXPECT_LT(bytes_in_use() - before, size_of() * 400 * 1024);
}

TEST(OneHost, AllUseMessagesWhenOneRankHasTooManyAreas) {
  if (size_of() < 3) return;
  MPI_Comm pair = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, rank_in() == 1 || rank_in() == 2 ? 0 : MPI_UNDEFINED, 0, &pair);
  std::vector<MPI_Comm> held(pair != MPI_COMM_NULL ? 70 : 0);
  for (MPI_Comm& comm : held) call_the_six(comm = duplicate(pair));
  MPI_Comm late = duplicate();
  EXPECT_TRUE(sends_messages(late));
  for (MPI_Comm& comm : held) MPI_Comm_free(&comm);
  MPI_Comm later = duplicate();
  EXPECT_FALSE(sends_messages(later));
  for (MPI_Comm* comm : {&pair, &late, &later}) {
    if (*comm != MPI_COMM_NULL) MPI_Comm_free(comm);
  }
}

/// Each rank in turn passes a count that takes another algorithm, or more steps, than the others'.
void expect_mismatches_to_be_reported(const std::function<int(int* in, int* out, int count, MPI_Comm)>& call) {
  constexpr int most = 150'000;
  constexpr int guard = 77;
  MPI_Comm comm = duplicate();
  MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
  std::vector<int> in(most);
  for (const int odd_one : {size_of() - 1, 0}) {
    for (const auto& [usual, odd] : {std::pair(2, most), std::pair(most, 2), std::pair(most, most - 1)}) {
      const int count = rank_in() == odd_one ? odd : usual;
      std::vector<int> out(count + 1, guard);
      int error_class = MPI_SUCCESS;
      MPI_Error_class(call(in.data(), out.data(), count, comm), &error_class);
      EXPECT_EQ(out.back(), guard);
      MPI_Allreduce(MPI_IN_PLACE, &error_class, 1, MPI_INT, MPI_MAX, comm);
      EXPECT_EQ(error_class, MPI_ERR_TRUNCATE) << "rank " << odd_one << " passed " << odd << " for " << usual;
    }
  }
  MPI_Comm_free(&comm);
}

TEST(OneHost, SizesThatDisagreeAreReportedAndTheCommunicatorWorksOn) {
  for (const auto reduction : {MPI_Allreduce, MPI_Scan, MPI_Exscan}) {
    expect_mismatches_to_be_reported(
        [&](int* in, int* out, int count, MPI_Comm comm) { return reduction(in, out, count, MPI_INT, MPI_SUM, comm); });
  }
  expect_mismatches_to_be_reported([](int* in, int* out, int count, MPI_Comm comm) {
    return MPI_Reduce(in, out, count, MPI_INT, MPI_SUM, 0, comm);
  });
  const auto block_of = [](int count) { return count / size_of() - (count % 2); };
  expect_mismatches_to_be_reported([&](int* in, int* out, int count, MPI_Comm comm) {
    return MPI_Reduce_scatter_block(in, out, block_of(count), MPI_INT, MPI_SUM, comm);
  });
  for (const auto movement : {MPI_Allgather, MPI_Alltoall}) {
    expect_mismatches_to_be_reported([&](int* in, int* out, int count, MPI_Comm comm) {
      return movement(in, block_of(count), MPI_INT, out, block_of(count), MPI_INT, comm);
    });
  }
}

TEST(OneHost, OtherRecvcountsAreReported) {
  std::vector<int> counts(size_of(), 1);
  counts[rank_in() == 0 ? 0 : 1] = 2;
  std::vector<int> values(size_of() + 1);
  expect_error(MPI_ERR_TRUNCATE, "other recvcounts", [&] {
    return MPI_Reduce_scatter(MPI_IN_PLACE, values.data(), counts.data(), MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  });
}

TEST(OneHost, AReceiveCountMayBeTooLarge) {
  std::vector<int> values(100'000, rank_in());
  MPI_Bcast(values.data(), rank_in() == 0 ? 2 : 100'000, MPI_INT, 0, MPI_COMM_WORLD);
  EXPECT_EQ(values[1], 0);
  EXPECT_EQ(values[2], rank_in());
}

TEST(WithoutAreas, MessagesAreSent) { EXPECT_TRUE(sends_messages(MPI_COMM_WORLD)); }

TEST(Fatal, SizesThatGiveTheLeadersDifferentAlgorithms) {
  std::vector<int> values(100'000);
  MPI_Allreduce(MPI_IN_PLACE, values.data(), rank_in() < 2 ? 100'000 : 2, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  ADD_FAILURE() << "the call has returned";
}

TEST(ManyHosts, OnlyLeadersUseTheNetwork) {
  MPI_Comm host = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
  EXPECT_FALSE(sends_messages(MPI_COMM_WORLD));
  EXPECT_EQ(messages_by("tcp", [] { call_the_six(MPI_COMM_WORLD); }) != 0, rank_in(host) == 0);
  MPI_Comm_free(&host);
}

}  // namespace
}  // namespace halyard::test
