// What the transports promise under particular settings. test_p2p.py runs each of these with the ones that it needs.

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include <algorithm>
#include <array>
#include <thread>

#include "tests/mpi/p2p/support.h"

namespace halyard::test {
namespace {

/// Whether a send that nobody has matched completes, given every chance to.
bool completes_unmatched(int size) {
  Message out = pattern(0, size);
  Message in(size);
  MPI_Request request;
  MPI_Isend(out.data(), size, MPI_BYTE, right(), 0, MPI_COMM_WORLD, &request);
  // This one goes behind it, so the first has been sent as far as it will be.
  MPI_Sendrecv(nullptr, 0, MPI_BYTE, right(), 1, nullptr, 0, MPI_BYTE, left(), 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  const bool complete = is_complete(request);
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Recv(in.data(), size, MPI_BYTE, left(), 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  EXPECT_TRUE(in == out);
  return complete;
}

TEST(Special, EagerLimitCountsTheHeader) {
  const int largest = setting("HALYARD_TEST_EAGER_LIMIT", 0) - 16;
  EXPECT_TRUE(completes_unmatched(largest));
  EXPECT_FALSE(completes_unmatched(largest + 1));
}

TEST(Special, BufferingIsBoundedAndAMatchingReceiveStillCompletes) {
  const int size = setting("HALYARD_TEST_SIZE", 0);
  const int cost = size + 160;
  constexpr int messages = 5000;
  const Message out = pattern(1, size + messages);
  for (int round = 0; round < 2; ++round) {
    std::vector<MPI_Request> requests(messages);
    for (int i = 0; i < messages; ++i) MPI_Isend(&out[i], size, MPI_BYTE, right(), i, MPI_COMM_WORLD, &requests[i]);
    const auto receive = [&](int tag) {
      Message in(size);
      MPI_Recv(in.data(), size, MPI_BYTE, left(), tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
      ASSERT_TRUE(std::equal(in.begin(), in.end(), &out[tag]));
    };
    receive(messages - 1);
    MPI_Wait(&requests.back(), MPI_STATUS_IGNORE);
    // The limit is 200 kB and the window 100 kB. In the second round, credit must have come back.
    const auto buffered = std::count_if(requests.begin(), requests.end() - 1, is_complete);
    EXPECT_GE(buffered, 200'000 / cost);
    EXPECT_LE(buffered, 300'000 / cost + 2);
    MPI_Barrier(MPI_COMM_WORLD);
    for (int tag = messages - 2; tag >= 0; --tag) receive(tag);
    MPI_Waitall(messages, requests.data(), MPI_STATUSES_IGNORE);
    MPI_Barrier(MPI_COMM_WORLD);
  }
}

TEST(Special, BothSidesMaySendMuchBeforeReceiving) {
  constexpr int size = 4000;
  const int messages = 5000;
  Message bytes = pattern(2, size);
  for (int i = 0; i < messages; ++i) MPI_Send(bytes.data(), size, MPI_BYTE, right(), i, MPI_COMM_WORLD);
  for (int i = 0; i < 100 * messages; ++i) MPI_Send(&i, 1, MPI_INT, right(), messages, MPI_COMM_WORLD);
  for (int i = 0, value = 0; i < 100 * messages; ++i) {
    MPI_Recv(&value, 1, MPI_INT, left(), messages, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    ASSERT_EQ(value, i);
  }
  for (int i = messages - 1; i >= 0; --i)
    MPI_Recv(bytes.data(), size, MPI_BYTE, left(), i, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  EXPECT_TRUE(bytes == pattern(2, size));
}

void exchange_long_messages() {
  for (int round = 0; round < 40; ++round) {
    constexpr int size = 300'000;
    Message bytes = pattern(round + rank_in(), size);
    MPI_Sendrecv_replace(bytes.data(), size, MPI_BYTE, right(), 0, left(), 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    ASSERT_TRUE(bytes == pattern(round + left(), size));
  }
}

/// As a container's default profile does.
void forbid_cross_memory_attach() {
  std::array<sock_filter, 5> filter = {{
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_process_vm_readv, 2, 0),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_process_vm_writev, 1, 0),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
  }};
  const sock_fprog program{filter.size(), filter.data()};
  ASSERT_EQ(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), 0);
  ASSERT_EQ(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program), 0);
}

TEST(Special, CrossMemoryAttachForbiddenFromTheStart) {
  if (rank_in() == 0) forbid_cross_memory_attach();
  exchange_long_messages();
}

TEST(Special, CrossMemoryAttachForbiddenLater) {
  exchange_long_messages();
  forbid_cross_memory_attach();
  exchange_long_messages();
}

TEST(Special, AMessageOverTwoGibibytes) {
  constexpr MPI_Count size = (MPI_Count{1} << 31) + 12345;
  constexpr MPI_Count step = 1'000'003;
  const std::unique_ptr<unsigned char, decltype(&std::free)> bytes(static_cast<unsigned char*>(std::calloc(size, 1)),
                                                                   std::free);
  if (rank_in() == 0) {
    for (MPI_Count at = size - 1; at >= 0; at -= step) bytes.get()[at] = pattern_byte(0, at);
    MPI_Send_c(bytes.get(), size, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
    return;
  }
  MPI_Status status;
  MPI_Count count = 0;
  MPI_Recv_c(bytes.get(), size, MPI_BYTE, 0, 0, MPI_COMM_WORLD, &status);
  MPI_Get_count_c(&status, MPI_BYTE, &count);
  EXPECT_EQ(std::pair(count, count_of(status)), std::pair(size, MPI_UNDEFINED));
  for (MPI_Count at = size - 1; at >= 0; at -= step) ASSERT_EQ(bytes.get()[at], pattern_byte(0, at));
}

long times_blocked() {
  rusage usage{};
  getrusage(RUSAGE_THREAD, &usage);
  return usage.ru_nvcsw;
}

TEST(Special, AWaitingRankSleepsAndIsWoken) {
  // Rank 1 waits for a message, and then for room in its ring.
  constexpr int burst = 5000;
  const long before = times_blocked();
  int value = 0;
  if (rank_in() == 0) {
    std::this_thread::sleep_for(std::chrono::milliseconds(200));
    MPI_Send(&burst, 1, MPI_INT, 1, 0, MPI_COMM_WORLD);
    std::this_thread::sleep_for(std::chrono::milliseconds(200));
    for (int i = 0; i < burst; ++i) MPI_Recv(&value, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    EXPECT_EQ(value, burst - 1);
  } else {
    MPI_Recv(&value, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    for (int i = 0; i < value; ++i) MPI_Send(&i, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
    EXPECT_GT(times_blocked(), before);
  }
}

}  // namespace
}  // namespace halyard::test
