// What is particular to TCP, as an application can see it.

#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <thread>

#include "tests/mpi/p2p/support.h"

namespace halyard::test {
namespace {

using namespace std::chrono_literals;

/// The IPv4 ports on which this process listens.
std::vector<int> own_ports() {
  std::vector<int> ports;
  for (int socket = 3; socket < 256; ++socket) {
    int listens = 0;
    sockaddr_in address{};
    socklen_t size = sizeof listens;
    if (getsockopt(socket, SOL_SOCKET, SO_ACCEPTCONN, &listens, &size) != 0 || listens == 0) continue;
    size = sizeof address;
    getsockname(socket, reinterpret_cast<sockaddr*>(&address), &size);
    if (address.sin_family == AF_INET) ports.push_back(ntohs(address.sin_port));
  }
  return ports;
}

void exchange_with_all() {
  const std::vector<int> sent(size_of(), rank_in());
  std::vector<int> received(size_of());
  std::vector<MPI_Request> requests;
  for (int peer = 0; peer < size_of(); ++peer) {
    MPI_Irecv(&received[peer], 1, MPI_INT, peer, 0, MPI_COMM_WORLD, &requests.emplace_back());
    MPI_Isend(&sent[peer], 1, MPI_INT, peer, 0, MPI_COMM_WORLD, &requests.emplace_back());
  }
  MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
  for (int peer = 0; peer < size_of(); ++peer) EXPECT_EQ(received[peer], peer);
}

/// Rank 0 makes no MPI call until rank 1 has all that it sent, as a file in HALYARD_TEST_FOLDER tells it.
void expect_delivery_without_help(int count, int size) {
  const std::string marker =
      std::getenv("HALYARD_TEST_FOLDER") + ("/has " + std::to_string(count) + " of " + std::to_string(size));
  Message bytes = pattern(1, size);
  if (rank_in() == 0) {
    for (int each = 0; each < count; ++each) MPI_Send(bytes.data(), size, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
    while (!std::filesystem::exists(marker)) std::this_thread::sleep_for(1ms);
  } else if (rank_in() == 1) {
    std::this_thread::sleep_for(20ms);  // For the sender to fill the socket.
    for (int each = 0; each < count; ++each)
      MPI_Recv(bytes.data(), size, MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    std::ofstream(marker).put('\n');
  }
  MPI_Barrier(MPI_COMM_WORLD);
}

TEST(Sockets, NothingIsStrandedWhileTheSenderComputes) {
  for (const int count : {1, 2, 3, 4, 5, 1000}) expect_delivery_without_help(count, 8);
  expect_delivery_without_help(30, 60'000);
  expect_delivery_without_help(1, 20'000'000);
}

TEST(Sockets, ABusyPeerIsNotALostOne) {
  Message bytes(60'000);
  if (rank_in() == 1) std::this_thread::sleep_for(1ms * setting("HALYARD_TEST_BUSY_MS", 0));
  for (int each = 0; each < 300; ++each) {
    if (rank_in() == 0) MPI_Send(pattern(each, bytes.size()).data(), 60'000, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
    if (rank_in() != 1) continue;
    MPI_Recv(bytes.data(), 60'000, MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    ASSERT_TRUE(bytes == pattern(each, bytes.size()));
  }
}

TEST(Sockets, StrangersHarmNothing) {
  const std::vector<int> ports = own_ports();
  ASSERT_EQ(ports.size(), 1);
  const sockaddr_in address{AF_INET, htons(ports[0]), {htonl(INADDR_LOOPBACK)}, {}};
  std::vector<int> strangers;
  for (std::size_t each = 0; each < 150; ++each) {
    const int stranger = strangers.emplace_back(socket(AF_INET, SOCK_STREAM, 0));
    ASSERT_EQ(connect(stranger, reinterpret_cast<const sockaddr*>(&address), sizeof address), 0);
    const Message noise = pattern(each, each % 3 == 0 ? 0 : each);
    ASSERT_EQ(write(stranger, noise.data(), noise.size()), noise.size());
  }
  exchange_with_all();
  for (const int stranger : strangers) {
    char answer = 0;
    EXPECT_LE(recv(stranger, &answer, 1, MSG_DONTWAIT), 0);
    close(stranger);
  }
  exchange_with_all();
}

TEST(Sockets, PortsAreInTheRange) {
  const std::vector<int> ports = own_ports();
  ASSERT_EQ(ports.size(), 1);
  EXPECT_GE(ports[0], setting("HALYARD_TEST_FIRST_PORT", 1));
  EXPECT_LE(ports[0], setting("HALYARD_TEST_LAST_PORT", 65535));
  exchange_with_all();
}

/// The pauses let the socket drain, so that a put ends inside the send that ends a burst.
TEST(Sockets, BurstsBesideALongMessage) {
  constexpr int size = 16 << 20;
  const Message sent = pattern(1, size);
  for (int round = 0; round < 5; ++round) {
    Message received(size);
    MPI_Request request = MPI_REQUEST_NULL;
    if (rank_in() == 0) {
      MPI_Isend(sent.data(), size, MPI_BYTE, 1, 0, MPI_COMM_WORLD, &request);
      std::vector<MPI_Request> burst;
      while (!is_complete(request)) {
        std::this_thread::sleep_for(3ms);
        for (int each = 0; each < 9; ++each) {
          if (each == 8) std::this_thread::sleep_for(50us);
          MPI_Isend(sent.data(), 1, MPI_BYTE, 1, 1, MPI_COMM_WORLD, &burst.emplace_back());
        }
      }
      MPI_Waitall(static_cast<int>(burst.size()), burst.data(), MPI_STATUSES_IGNORE);
      MPI_Send(nullptr, 0, MPI_BYTE, 1, 1, MPI_COMM_WORLD);
    } else {
      MPI_Irecv(received.data(), size, MPI_BYTE, 0, 0, MPI_COMM_WORLD, &request);
      while (!is_complete(request)) std::this_thread::sleep_for(2ms);
      EXPECT_TRUE(received == sent);
      MPI_Status status;
      do {
        MPI_Recv(received.data(), 1, MPI_BYTE, 0, 1, MPI_COMM_WORLD, &status);
      } while (count_of(status) != 0);
    }
    MPI_Wait(&request, MPI_STATUS_IGNORE);
  }
}

TEST(Sockets, CancelledFirstSends) {
  for (int peer = rank_in() + 1; peer < size_of(); ++peer) {
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Status status;
    int was_cancelled = 0;
    MPI_Issend(&peer, 1, MPI_INT, peer, 0, MPI_COMM_WORLD, &request);
    MPI_Cancel(&request);
    MPI_Wait(&request, &status);
    MPI_Test_cancelled(&status, &was_cancelled);
    EXPECT_TRUE(was_cancelled);
  }
}

TEST(Sockets, AllPairsConnectAtOnce) { exchange_with_all(); }

TEST(Sockets, ShortMessagesOnly) {
  Message bytes(30'000);
  for (int each = 0; each < 300; ++each) {
    MPI_Sendrecv_replace(bytes.data(), 30'000, MPI_BYTE, right(), 0, left(), 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
}

}  // namespace
}  // namespace halyard::test
