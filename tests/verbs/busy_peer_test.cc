// A rank that is outside MPI for longer than any timeout is not lost, and holds up no other. On four ranks.

#include <unistd.h>

#include <chrono>
#include <fstream>
#include <thread>

#include "tests/mpi/p2p/support.h"

namespace halyard::test {
namespace {

constexpr int messages = 40;
constexpr int size = 1000;

void send_many(int peer, std::vector<MPI_Request>& requests, const Message& bytes) {
  for (int tag = 0; tag < messages; ++tag) {
    MPI_Isend(bytes.data(), size, MPI_BYTE, peer, tag, MPI_COMM_WORLD, &requests.emplace_back());
  }
}

void receive_many(const Message& expected) {
  for (int tag = 0; tag < messages; ++tag) {
    Message bytes(size);
    MPI_Status status;
    MPI_Recv(bytes.data(), size, MPI_BYTE, 0, MPI_ANY_TAG, MPI_COMM_WORLD, &status);
    ASSERT_EQ(status.MPI_TAG, tag);
    ASSERT_TRUE(bytes == expected);
  }
}

/// The busy ranks have too few buffers for what is sent to them, and stay away until rank 1 has had its share.
TEST(BusyPeers, AreWaitedForWhileOthersAreServed) {
  const std::string signal = std::string(std::getenv("HALYARD_TEST_FOLDER")) + "/served";
  const auto pause = [](int milliseconds) { std::this_thread::sleep_for(std::chrono::milliseconds(milliseconds)); };
  const Message bytes = pattern(1, size);
  if (rank_in() == 0) {
    std::vector<MPI_Request> requests;
    for (int peer = 2; peer < size_of(); ++peer) send_many(peer, requests, bytes);
    for (const double end = MPI_Wtime() + setting("HALYARD_TEST_BUSY_MS", 0) / 1000.0; MPI_Wtime() < end; pause(1)) {
      int flag = 0;
      MPI_Iprobe(1, 0, MPI_COMM_WORLD, &flag, MPI_STATUS_IGNORE);
    }
    send_many(1, requests, bytes);
    MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
  } else if (rank_in() == 1) {
    receive_many(bytes);
    std::ofstream(signal).put('\n');
  } else {
    while (access(signal.c_str(), F_OK) != 0) pause(20);
    receive_many(bytes);
  }
}

/// Of six ranks, 0 and 3 have not talked yet. The first tries to connect while its link is down for a moment.
TEST(Connecting, OutlastsALinkThatIsDownForAMoment) {
  int value = rank_in();
  if (rank_in() == 0) {
    // For the barrier's sends to complete everywhere, since the outage would cost a rail that is in use.
    int flag = 0;
    for (const double end = MPI_Wtime() + 3; MPI_Wtime() < end; usleep(1000))
      MPI_Iprobe(1, 0, MPI_COMM_WORLD, &flag, MPI_STATUS_IGNORE);
    ASSERT_EQ(std::system("ip link set nic0 down"), 0);
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Isend(&value, 1, MPI_INT, 3, 0, MPI_COMM_WORLD, &request);
    std::this_thread::sleep_for(std::chrono::milliseconds(500));
    EXPECT_FALSE(is_complete(request));
    ASSERT_EQ(std::system("ip link set nic0 up"), 0);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    for (const int peer : {1, 2, 4, 5}) MPI_Send(&value, 1, MPI_INT, peer, 0, MPI_COMM_WORLD);
  } else {
    MPI_Recv(&value, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    EXPECT_EQ(value, 0);
  }
}

TEST(ShortMessages, GoToAndFro) {
  for (int round = 0; round < 1000; ++round) {
    int received = -1;
    MPI_Sendrecv(&round, 1, MPI_INT, right(), 0, &received, 1, MPI_INT, left(), 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    ASSERT_EQ(received, round);
  }
}

}  // namespace
}  // namespace halyard::test
