#include <atomic>
#include <thread>

#include "tests/mpi/p2p/support.h"

namespace halyard::test {
namespace {

constexpr int threads = 4;

template <class Work>
void in_threads(const Work& work) {
  int level = 0;
  MPI_Query_thread(&level);
  ASSERT_EQ(level, MPI_THREAD_MULTIPLE);
  std::vector<std::jthread> running;
  running.reserve(threads);
  for (int thread = 0; thread < threads; ++thread) running.emplace_back(work, thread);
}

TEST(Threads, EachExchangesOnItsOwnTag) {
  in_threads([](int thread) {
    int is_main = 1;
    MPI_Is_thread_main(&is_main);
    EXPECT_EQ(is_main, 0);
    for (int round = 0; round < 200; ++round) {
      const int size = telling_sizes[(round + thread) % (telling_sizes.size() - 1)];
      Message bytes = pattern(thread * 1000 + rank_in() + round, size);
      MPI_Sendrecv_replace(bytes.data(), size, MPI_BYTE, right(), thread, left(), thread, MPI_COMM_WORLD,
                           MPI_STATUS_IGNORE);
      ASSERT_TRUE(bytes == pattern(thread * 1000 + left() + round, size));
    }
  });
}

TEST(Threads, SleepersAreWokenByTheirOwnProcess) {
  // A token goes round the threads, now and then slowly enough for all the others to fall asleep.
  in_threads([](int thread) {
    for (int lap = 0, token = 0; lap < 100; ++lap) {
      if (thread != 0) MPI_Recv(&token, 1, MPI_INT, 0, thread, MPI_COMM_SELF, MPI_STATUS_IGNORE);
      ASSERT_EQ(token++, lap * threads + thread);
      if (lap % 25 == 0) std::this_thread::sleep_for(std::chrono::milliseconds(10));
      MPI_Ssend(&token, 1, MPI_INT, 0, (thread + 1) % threads, MPI_COMM_SELF);
      if (thread == 0) MPI_Recv(&token, 1, MPI_INT, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
    }
  });
}

TEST(Threads, MatchedProbesShareOutMessages) {
  constexpr int each = 300;
  std::atomic<int> sum = 0;
  in_threads([&](int thread) {
    for (int i = 0; i < each; ++i) {
      const std::vector<int> out(1 + thread, i);
      MPI_Send(out.data(), 1 + thread, MPI_INT, right(), 0, MPI_COMM_WORLD);
      MPI_Message message;
      MPI_Status status;
      MPI_Mprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &message, &status);
      std::vector<int> in(count_of(status, MPI_INT));
      MPI_Mrecv(in.data(), static_cast<int>(in.size()), MPI_INT, &message, MPI_STATUS_IGNORE);
      sum += in.back();
    }
  });
  EXPECT_EQ(sum, threads * each * (each - 1) / 2);
}

TEST(Threads, ACallbackMayWaitForAThreadThatCallsMpi) {
  const auto call_from_another_thread = [](void*, void*, int*, MPI_Datatype*) {
    std::jthread([] { EXPECT_EQ(rank_in(MPI_COMM_SELF), 0); }).join();
  };
  MPI_Op op;
  int in = 0;
  int out = 0;
  MPI_Op_create(call_from_another_thread, 1, &op);
  MPI_Reduce_local(&in, &out, 1, MPI_INT, op);
  MPI_Op_free(&op);
}

TEST(Threads, OthersAreServedWhileAWaitingThreadIsInACallback) {
  if (size_of() != 2) return;
  // Rank 0's operation holds up its waiting thread until another thread, asleep by then, has got a message.
  static std::atomic<bool> is_reducing;
  static std::atomic<bool> has_received;
  is_reducing = has_received = false;
  const auto wait_for_receive = [](void*, void*, int*, MPI_Datatype*) {
    if (rank_in() != 0 || is_reducing.exchange(true)) return;
    MPI_Send(nullptr, 0, MPI_INT, 1, 1, MPI_COMM_WORLD);
    has_received.wait(false);
  };
  MPI_Op op;
  MPI_Op_create(wait_for_receive, 1, &op);
  std::jthread receiver([] {
    if (rank_in() != 0) return;
    std::this_thread::sleep_for(std::chrono::milliseconds(30));
    MPI_Recv(nullptr, 0, MPI_INT, 1, 2, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    has_received = true;
    has_received.notify_all();
  });
  if (rank_in() == 1) std::this_thread::sleep_for(std::chrono::milliseconds(80));
  int value = 0;
  MPI_Request request;
  MPI_Iallreduce(MPI_IN_PLACE, &value, 1, MPI_INT, op, MPI_COMM_WORLD, &request);
  if (rank_in() == 1) {
    MPI_Recv(nullptr, 0, MPI_INT, 0, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Send(nullptr, 0, MPI_INT, 0, 2, MPI_COMM_WORLD);
  }
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  EXPECT_EQ(has_received, rank_in() == 0);
  MPI_Op_free(&op);
}

TEST(Threads, ADatatypeMayBeFreedWhileABlockingCallUsesIt) {
  MPI_Datatype every_other;
  MPI_Type_vector(2, 1, 2, MPI_INT, &every_other);
  MPI_Type_commit(&every_other);
  std::vector<int> values = {rank_in() + 1, 0, rank_in() + 2};
  // The callback runs inside the blocking call, so it is sure to come after that call's start.
  static MPI_Datatype to_free;
  to_free = every_other;
  const auto free_and_add = [](void* in, void* inout, int*, MPI_Datatype*) {
    if (to_free != MPI_DATATYPE_NULL) std::jthread([] { MPI_Type_free(&to_free); }).join();
    for (const int i : {0, 2}) static_cast<int*>(inout)[i] += static_cast<int*>(in)[i];
  };
  MPI_Op op;
  MPI_Op_create(free_and_add, 1, &op);
  MPI_Allreduce(MPI_IN_PLACE, values.data(), 1, every_other, op, MPI_COMM_WORLD);
  const int sum = size_of() * (size_of() + 1) / 2;
  EXPECT_EQ(values, (std::vector{sum, 0, sum + size_of()}));
  if (to_free != MPI_DATATYPE_NULL) MPI_Type_free(&to_free);
  MPI_Op_free(&op);
}

TEST(Threads, CollectivesRunOnSeparateCommunicators) {
  std::vector<MPI_Comm> comms(threads);
  for (MPI_Comm& comm : comms) MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  in_threads([&](int thread) {
    for (int round = 0; round < 50; ++round) {
      MPI_Comm copy;
      MPI_Request request;
      int sum = thread + round;
      MPI_Comm_dup(comms[thread], &copy);
      MPI_Iallreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, copy, &request);
      MPI_Wait(&request, MPI_STATUS_IGNORE);
      MPI_Comm_free(&copy);
      ASSERT_EQ(sum, (thread + round) * size_of());
    }
    MPI_Comm_free(&comms[thread]);
  });
}

}  // namespace
}  // namespace halyard::test
