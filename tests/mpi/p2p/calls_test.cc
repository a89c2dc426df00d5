// Each point-to-point call's own rules.

#include <algorithm>
#include <array>

#include "tests/mpi/p2p/support.h"

namespace halyard::test {
namespace {

const MPI_Comm world = MPI_COMM_WORLD;  // NOLINT(misc-misplaced-const)

class AutomaticBuffer {
 public:
  AutomaticBuffer() { MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0); }
  ~AutomaticBuffer() {
    void* address = nullptr;
    int size = 0;
    MPI_Buffer_detach(&address, &size);
  }
};

void throw_code(MPI_Comm* /*comm*/, int* code, ...) { throw int{*code}; }

bool was_cancelled(MPI_Request& request) {
  MPI_Status status;
  int flag = 0;
  MPI_Wait(&request, &status);
  MPI_Test_cancelled(&status, &flag);
  return flag != 0;
}

TEST(Send, EveryBlockingModeDelivers) {
  const AutomaticBuffer buffer;
  for (const auto send : {MPI_Send, MPI_Ssend, MPI_Bsend, MPI_Rsend}) {
    for (const int size : telling_sizes) {
      Message in(size);
      MPI_Request request;
      MPI_Status status;
      MPI_Irecv(in.data(), size, MPI_BYTE, MPI_ANY_SOURCE, MPI_ANY_TAG, world, &request);
      MPI_Barrier(world);
      send(pattern(rank_in(), size).data(), size, MPI_BYTE, right(), size, world);
      MPI_Wait(&request, &status);
      EXPECT_TRUE(in == pattern(left(), size)) << size;
      EXPECT_EQ(std::tuple(status.MPI_SOURCE, status.MPI_TAG, count_of(status)), std::tuple(left(), size, size));
      EXPECT_EQ(request, MPI_REQUEST_NULL);
    }
  }
}

TEST(Send, PersistentRequestsRunAgain) {
  const AutomaticBuffer buffer;
  for (const auto init : {MPI_Send_init, MPI_Ssend_init, MPI_Bsend_init, MPI_Rsend_init}) {
    for (const int size : telling_sizes) {
      Message in(size);
      Message out(size);
      std::array<MPI_Request, 2> requests{};
      MPI_Recv_init(in.data(), size, MPI_BYTE, left(), 1, world, &requests[0]);
      init(out.data(), size, MPI_BYTE, right(), 1, world, &requests[1]);
      for (int round = 0; round < 3; ++round) {
        std::copy_n(pattern(round, size).begin(), size, out.begin());
        MPI_Start(&requests[0]);
        MPI_Barrier(world);
        MPI_Startall(1, &requests[1]);
        MPI_Waitall(2, requests.data(), MPI_STATUSES_IGNORE);
        EXPECT_TRUE(in == out) << size;
      }
      for (MPI_Request& request : requests) MPI_Request_free(&request);
    }
  }
}

TEST(Send, SynchronousWaitsForTheMatch) {
  for (const int size : telling_sizes) {
    Message out = pattern(1, size);
    Message in(size);
    MPI_Request request;
    MPI_Issend(out.data(), size, MPI_BYTE, right(), 0, world, &request);
    MPI_Probe(left(), 0, world, MPI_STATUS_IGNORE);
    MPI_Barrier(world);
    EXPECT_FALSE(is_complete(request)) << size;
    MPI_Barrier(world);
    MPI_Recv(in.data(), size, MPI_BYTE, left(), 0, world, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    EXPECT_TRUE(in == out);
  }
}

TEST(Send, BufferedReturnsBeforeTheMatchAndKeepsToItsBuffer) {
  constexpr int size = 900'000;  // Past every transport's eager limit.
  Message out = pattern(2, size);
  const auto bsend = [&] { return MPI_Bsend(out.data(), size, MPI_BYTE, right(), 0, world); };
  expect_error(MPI_ERR_BUFFER, "no buffer is attached", bsend);

  Message space(size + MPI_BSEND_OVERHEAD);
  MPI_Buffer_attach(space.data(), static_cast<int>(space.size()));
  bsend();
  expect_error(MPI_ERR_BUFFER, "900000 are in use", bsend);
  std::fill(out.begin(), out.end(), 0);
  MPI_Barrier(world);
  MPI_Recv(out.data(), size, MPI_BYTE, left(), 0, world, MPI_STATUS_IGNORE);
  EXPECT_TRUE(out == pattern(2, size));

  void* address = nullptr;
  MPI_Count attached = 0;
  MPI_Buffer_detach_c(&address, &attached);
  EXPECT_EQ(std::pair(address, attached), (std::pair<void*, MPI_Count>(space.data(), space.size())));
}

TEST(Send, FreedRequestAndObjectsDoNotStopTheMessage) {
  constexpr int count = 100'000;
  const Message out = pattern(3, 2 * count);
  Message in(count);
  MPI_Comm comm;
  MPI_Datatype every_other;
  std::array<MPI_Request, 2> requests{};
  MPI_Comm_dup(world, &comm);
  MPI_Type_vector(count, 1, 2, MPI_BYTE, &every_other);
  MPI_Type_commit(&every_other);
  MPI_Isend(out.data(), 1, every_other, right(), 0, comm, &requests[0]);
  MPI_Request_free(&requests[0]);
  MPI_Type_free(&every_other);
  MPI_Irecv(in.data(), count, MPI_BYTE, left(), 0, comm, &requests[1]);
  MPI_Comm_free(&comm);
  MPI_Wait(&requests[1], MPI_STATUS_IGNORE);
  MPI_Barrier(world);
  for (int i = 0; i < count; ++i) ASSERT_EQ(in[i], out[2 * i]);
}

TEST(Send, UnreceivedMessagesDoNotReachALaterCommunicator) {
  for (int round = 0; round < 4; ++round) {
    MPI_Comm comm;
    MPI_Comm_dup(world, &comm);
    int received = -1;
    MPI_Sendrecv(&round, 1, MPI_INT, right(), 0, &received, 1, MPI_INT, left(), 0, comm, MPI_STATUS_IGNORE);
    EXPECT_EQ(received, round);
    MPI_Send(&round, 1, MPI_INT, right(), 0, comm);
    if (round % 2 == 0) MPI_Barrier(world);
    MPI_Comm_free(&comm);
  }
}

TEST(Sendrecv, AllFourFormsExchange) {
  for (const int size : telling_sizes) {
    const Message out = pattern(rank_in(), size);
    std::array<Message, 4> in = {Message(size), Message(size), out, out};
    std::array<MPI_Request, 2> requests{};
    std::array<MPI_Status, 4> statuses{};
    MPI_Isendrecv(out.data(), size, MPI_BYTE, right(), 0, in[0].data(), size, MPI_BYTE, left(), 0, world, &requests[0]);
    MPI_Isendrecv_replace(in[2].data(), size, MPI_BYTE, right(), 1, left(), 1, world, &requests[1]);
    MPI_Sendrecv(out.data(), size, MPI_BYTE, right(), 2, in[1].data(), size, MPI_BYTE, left(), 2, world, &statuses[2]);
    MPI_Sendrecv_replace(in[3].data(), size, MPI_BYTE, right(), 3, left(), 3, world, &statuses[3]);
    MPI_Waitall(2, requests.data(), statuses.data());
    for (int form = 0; form < 4; ++form) {
      EXPECT_TRUE(in[form] == pattern(left(), size)) << size << " " << form;
      EXPECT_EQ(std::pair(statuses[form].MPI_TAG, count_of(statuses[form])), std::pair(form, size));
    }
  }
}

TEST(Receive, FromNobodyIsEmpty) {
  int value = 7;
  std::array<MPI_Status, 3> statuses{};
  MPI_Message message;
  MPI_Send(&value, 1, MPI_INT, MPI_PROC_NULL, 0, world);
  MPI_Recv(&value, 1, MPI_INT, MPI_PROC_NULL, 0, world, &statuses[0]);
  MPI_Mprobe(MPI_PROC_NULL, 0, world, &message, &statuses[1]);
  EXPECT_EQ(message, MPI_MESSAGE_NO_PROC);
  MPI_Mrecv(&value, 1, MPI_INT, &message, &statuses[2]);
  for (const MPI_Status& status : statuses) {
    EXPECT_EQ(std::tuple(status.MPI_SOURCE, status.MPI_TAG, count_of(status), value),
              std::tuple(MPI_PROC_NULL, MPI_ANY_TAG, 0, 7));
  }
}

TEST(Receive, TruncatedNeverWritesPastItsBuffer) {
  for (const bool expected : {true, false}) {
    for (const int size : telling_sizes) {
      for (const int room : {0, size / 100, size / 2, size - 1}) {
        if (size == 0) continue;
        const Message out = pattern(4, size);
        Message in(size, 0xee);
        MPI_Request receive;
        MPI_Request send;
        if (expected) MPI_Irecv(in.data(), room, MPI_BYTE, left(), 5, world, &receive);
        MPI_Barrier(world);
        MPI_Isend(out.data(), size, MPI_BYTE, right(), 5, world, &send);
        if (!expected) {
          MPI_Probe(left(), 5, world, MPI_STATUS_IGNORE);
          MPI_Irecv(in.data(), room, MPI_BYTE, left(), 5, world, &receive);
        }
        expect_error(MPI_ERR_TRUNCATE, "sent " + std::to_string(size) + " bytes",
                     [&] { return MPI_Wait(&receive, MPI_STATUS_IGNORE); });
        MPI_Wait(&send, MPI_STATUS_IGNORE);
        EXPECT_TRUE(std::equal(in.begin(), in.begin() + room, out.begin()));
        EXPECT_EQ(std::count(in.begin() + room, in.end(), 0xee), size - room);
        EXPECT_EQ(receive, MPI_REQUEST_NULL);
      }
    }
  }
}

TEST(Probe, MatchedProbeReservesTheMessage) {
  for (const int size : telling_sizes) {
    const std::array<Message, 2> out = {pattern(0, size), pattern(1, size)};
    std::array<MPI_Request, 3> requests{};
    for (int i = 0; i < 2; ++i) MPI_Isend(out[i].data(), size, MPI_BYTE, right(), 9, world, &requests[i]);
    MPI_Message message;
    MPI_Status status;
    for (int found = 0; found == 0;) MPI_Improbe(MPI_ANY_SOURCE, 9, world, &found, &message, &status);
    EXPECT_EQ(std::pair(status.MPI_SOURCE, count_of(status)), std::pair(left(), size));
    std::array<Message, 2> in = {Message(size), Message(size)};
    MPI_Recv(in[1].data(), size, MPI_BYTE, left(), 9, world, MPI_STATUS_IGNORE);
    MPI_Imrecv(in[0].data(), size, MPI_BYTE, &message, &requests[2]);
    MPI_Waitall(3, requests.data(), MPI_STATUSES_IGNORE);
    EXPECT_TRUE(in == out);
    EXPECT_EQ(message, MPI_MESSAGE_NULL);
    int found = 1;
    MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, world, &found, &status);
    EXPECT_EQ(found, 0);
    MPI_Barrier(world);
  }
}

TEST(Cancel, TakesBackWhatIsNotMatched) {
  for (const int size : telling_sizes) {
    Message bytes(size);
    MPI_Request request;
    MPI_Irecv(bytes.data(), size, MPI_BYTE, left(), 1, world, &request);
    MPI_Cancel(&request);
    EXPECT_TRUE(was_cancelled(request));
    MPI_Issend(bytes.data(), size, MPI_BYTE, right(), 2, world, &request);
    MPI_Cancel(&request);
    EXPECT_TRUE(was_cancelled(request));
    MPI_Barrier(world);
    int found = 1;
    MPI_Iprobe(left(), MPI_ANY_TAG, world, &found, MPI_STATUS_IGNORE);
    EXPECT_EQ(found, 0);
    MPI_Barrier(world);
  }
}

TEST(Cancel, LeavesWhatIsMatched) {
  for (const int size : telling_sizes) {
    const Message out = pattern(6, size);
    Message in(size);
    MPI_Request receive;
    MPI_Request send;
    MPI_Issend(out.data(), size, MPI_BYTE, right(), 0, world, &send);
    MPI_Probe(left(), 0, world, MPI_STATUS_IGNORE);
    MPI_Irecv(in.data(), size, MPI_BYTE, left(), 0, world, &receive);
    MPI_Cancel(&receive);
    MPI_Barrier(world);
    MPI_Cancel(&send);
    EXPECT_FALSE(was_cancelled(send));
    EXPECT_FALSE(was_cancelled(receive));
    EXPECT_TRUE(in == out);
  }
}

/// Three receives from this rank itself, with tags 0 to 2, and a null request.
class Completion : public testing::Test {
 protected:
  Completion() {
    for (int tag = 0; tag < 3; ++tag) MPI_Irecv(&values[tag], 1, MPI_INT, 0, tag, MPI_COMM_SELF, &requests[tag]);
  }
  static void send(int tag, int count = 1) {
    const std::array<int, 2> out = {10 + tag, 0};
    MPI_Send(out.data(), count, MPI_INT, 0, tag, MPI_COMM_SELF);
  }

  std::array<int, 3> values{};
  std::array<MPI_Request, 4> requests{{nullptr, nullptr, nullptr, MPI_REQUEST_NULL}};
  std::array<MPI_Status, 4> statuses{};
  std::array<int, 4> indices{};
  int flag = -1;
  int number = -1;
};

TEST_F(Completion, Any) {
  MPI_Testany(4, requests.data(), &number, &flag, statuses.data());
  EXPECT_EQ(std::pair(flag, number), std::pair(0, MPI_UNDEFINED));
  for (const int tag : {2, 0, 1}) {
    send(tag);
    MPI_Request_get_status_any(4, requests.data(), &number, &flag, statuses.data());
    EXPECT_EQ(std::pair(flag, number), std::pair(1, tag));
    MPI_Waitany(4, requests.data(), &number, statuses.data());
    EXPECT_EQ(std::tuple(number, statuses[0].MPI_TAG, values[tag]), std::tuple(tag, tag, 10 + tag));
  }
  MPI_Testany(4, requests.data(), &number, &flag, statuses.data());
  EXPECT_EQ(std::tuple(flag, number, statuses[0].MPI_SOURCE), std::tuple(1, MPI_UNDEFINED, MPI_ANY_SOURCE));
}

TEST_F(Completion, Some) {
  MPI_Testsome(4, requests.data(), &number, indices.data(), statuses.data());
  EXPECT_EQ(number, 0);
  send(2);
  send(0);
  MPI_Waitsome(4, requests.data(), &number, indices.data(), statuses.data());
  EXPECT_EQ(std::tuple(number, indices[0], indices[1], statuses[1].MPI_TAG), std::tuple(2, 0, 2, 2));
  send(1);
  MPI_Request_get_status_some(4, requests.data(), &number, indices.data(), statuses.data());
  EXPECT_EQ(number, 1);
  MPI_Testsome(4, requests.data(), &number, indices.data(), statuses.data());
  EXPECT_EQ(std::pair(number, indices[0]), std::pair(1, 1));
  MPI_Waitsome(4, requests.data(), &number, indices.data(), statuses.data());
  EXPECT_EQ(number, MPI_UNDEFINED);
}

TEST_F(Completion, AllOrNothing) {
  send(0);
  send(1);
  MPI_Testall(4, requests.data(), &flag, statuses.data());
  EXPECT_EQ(flag, 0);
  EXPECT_NE(requests[0], MPI_REQUEST_NULL);
  send(2);
  MPI_Request_get_status_all(4, requests.data(), &flag, statuses.data());
  EXPECT_EQ(flag, 1);
  MPI_Testall(4, requests.data(), &flag, statuses.data());
  EXPECT_EQ(std::pair(flag, values), std::pair(1, std::array{10, 11, 12}));
  EXPECT_EQ(std::count(requests.begin(), requests.end(), MPI_REQUEST_NULL), 4);
}

TEST_F(Completion, AFailureIsReportedInItsStatus) {
  send(0);
  send(1, 2);
  send(2);
  for (MPI_Status& status : statuses) status.MPI_ERROR = -1;
  expect_error(MPI_ERR_IN_STATUS, "",
               [&] { return MPI_Waitsome(4, requests.data(), &number, indices.data(), statuses.data()); });
  MPI_Error_class(statuses[1].MPI_ERROR, &flag);
  EXPECT_EQ(std::tuple(number, statuses[0].MPI_ERROR, flag, statuses[2].MPI_ERROR),
            std::tuple(3, MPI_SUCCESS, MPI_ERR_TRUNCATE, MPI_SUCCESS));
}

TEST(Memory, HasTheAlignmentAskedFor) {
  for (const std::uintptr_t alignment : {256, 1 << 20}) {
    MPI_Info info;
    void* address = nullptr;
    MPI_Info_create(&info);
    MPI_Info_set(info, "mpi_minimum_memory_alignment", std::to_string(alignment).c_str());
    MPI_Alloc_mem(100'000, info, &address);
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(address) % alignment, 0U);
    MPI_Free_mem(address);
    MPI_Info_free(&info);
  }
}

TEST(Errors, AHandlerMayThrow) {
  MPI_Comm comm;
  MPI_Errhandler handler;
  MPI_Comm_dup(MPI_COMM_SELF, &comm);
  MPI_Comm_create_errhandler(throw_code, &handler);
  MPI_Comm_set_errhandler(comm, handler);
  EXPECT_THROW(MPI_Send(nullptr, 0, MPI_INT, 5, 0, comm), int);
  MPI_Errhandler_free(&handler);
  MPI_Comm_free(&comm);
}

TEST(Arguments, BadOnesGiveTheirClassAndValue) {
  int x = 0;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Datatype pair;
  MPI_Type_contiguous(2, MPI_INT, &pair);
  expect_error(MPI_ERR_RANK, "dest is 999", [&] { return MPI_Send(&x, 1, MPI_INT, 999, 0, world); });
  expect_error(MPI_ERR_RANK, "dest is -1", [&] { return MPI_Send(&x, 1, MPI_INT, MPI_ANY_SOURCE, 0, world); });
  expect_error(MPI_ERR_RANK, "source is -7", [&] { return MPI_Irecv(&x, 1, MPI_INT, -7, 0, world, &request); });
  expect_error(MPI_ERR_TAG, "tag is -2", [&] { return MPI_Send(&x, 1, MPI_INT, 0, MPI_ANY_TAG, world); });
  expect_error(MPI_ERR_COUNT, "count is -3", [&] { return MPI_Send(&x, -3, MPI_INT, 0, 0, world); });
  expect_error(MPI_ERR_COUNT, "exceed 64 bits", [&] { return MPI_Send_c(&x, INT64_MAX / 2, MPI_INT, 0, 0, world); });
  expect_error(MPI_ERR_BUFFER, "buf is NULL", [&] { return MPI_Send(nullptr, 1, MPI_INT, 0, 0, world); });
  expect_error(MPI_ERR_TYPE, "MPI_DATATYPE_NULL", [&] { return MPI_Send(&x, 1, MPI_DATATYPE_NULL, 0, 0, world); });
  expect_error(MPI_ERR_TYPE, "not committed", [&] { return MPI_Send(&x, 1, pair, 0, 0, world); });
  expect_error(MPI_ERR_COMM, "MPI_COMM_NULL", [&] { return MPI_Send(&x, 1, MPI_INT, 0, 0, MPI_COMM_NULL); });
  expect_error(MPI_ERR_COMM, "0x44000000",
               [&] { return MPI_Send(&x, 1, MPI_INT, 0, 0, reinterpret_cast<MPI_Comm>(0x44000000)); });
  expect_error(MPI_ERR_ARG, "request is NULL", [&] { return MPI_Isend(&x, 1, MPI_INT, 0, 0, world, nullptr); });
  expect_error(MPI_ERR_REQUEST, "MPI_REQUEST_NULL", [&] { return MPI_Request_free(&request); });
  MPI_Type_free(&pair);

  MPI_Irecv(&x, 1, MPI_INT, MPI_PROC_NULL, 0, world, &request);
  MPI_Request stale = request;
  expect_error(MPI_ERR_REQUEST, "not persistent", [&] { return MPI_Start(&request); });
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  expect_error(MPI_ERR_REQUEST, "freed already", [&] { return MPI_Wait(&stale, MPI_STATUS_IGNORE); });
}

}  // namespace
}  // namespace halyard::test
