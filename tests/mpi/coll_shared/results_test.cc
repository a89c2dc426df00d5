// What must hold on shared memory and across hosts alike.

#include <malloc.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <thread>

#include "tests/mpi/coll_shared/trial.h"

namespace halyard::test {
namespace {

int setting(const char* variable, int usual) {
  const char* const text = std::getenv(variable);
  return text != nullptr ? std::atoi(text) : usual;
}

int calls() { return setting("HALYARD_TEST_ROUNDS", size_of() <= 4 ? 500 : size_of() <= 12 ? 250 : 100); }
unsigned seed() { return setting("HALYARD_TEST_SEED", 1) * 1000 + size_of(); }

MPI_Comm split(int color, int key) {
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, color, key, &comm);
  return comm;
}

TEST(Results, RandomCallsOnSeveralCommunicators) {
  MPI_Comm shuffled = split(0, rank_in() * 7 % 5);
  MPI_Comm uneven = split(rank_in() % 4 == 1 ? 1 : 0, 0);
  run_trials({MPI_COMM_WORLD, MPI_COMM_WORLD, shuffled, uneven}, calls(), seed());
  MPI_Comm_free(&shuffled);
  MPI_Comm_free(&uneven);
}

TEST(Results, RootsRunFarAhead) {
  for (const int count : {1, 40, 3000}) {
    std::vector<int> values(count);
    std::vector<int> sums(count);
    const int rounds = count < 100 ? 700 : 60;
    for (int round = 0; round < rounds; ++round) {
      std::fill(values.begin(), values.end(), rank_in() == 0 ? round : -1);
      MPI_Bcast(values.data(), count, MPI_INT, 0, MPI_COMM_WORLD);
      ASSERT_EQ(values, std::vector(count, round));
    }
    for (int round = 0; round < rounds; ++round) {
      std::fill(values.begin(), values.end(), round);
      MPI_Reduce(values.data(), sums.data(), count, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD);
      ASSERT_TRUE(rank_in() != 0 || sums == std::vector(count, round * size_of()));
    }
  }
}

TEST(Results, AllRanksGetTheSameBitsEveryTime) {
  for (const int count : {3, 400, 30'001}) {
    std::mt19937 random(rank_in());
    std::vector<double> terms(count);
    for (double& term : terms) term = std::ldexp(static_cast<double>(random()) - 2e9, static_cast<int>(random() % 60));
    std::vector<double> first(count);
    std::vector<double> sums(count);
    MPI_Allreduce(terms.data(), first.data(), count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    MPI_Bcast(first.data(), count, MPI_DOUBLE, 0, MPI_COMM_WORLD);
    for (int round = 0; round < 3; ++round) {
      MPI_Allreduce(terms.data(), sums.data(), count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
      ASSERT_EQ(sums, first);
    }
  }
}

TEST(Results, PaddedPairsAreCutBetweenPairs) {
  struct Pair {
    double value;
    int index;
  };
  for (const int count : {1, 5, 20'011}) {
    std::vector<Pair> pairs(count);
    for (int at = 0; at < count; ++at) pairs[at] = {static_cast<double>((at + rank_in()) % size_of()), rank_in()};
    MPI_Allreduce(MPI_IN_PLACE, pairs.data(), count, MPI_DOUBLE_INT, MPI_MINLOC, MPI_COMM_WORLD);
    for (int at = 0; at < count; ++at) {
      ASSERT_EQ(pairs[at].value, 0);
      ASSERT_EQ((at + pairs[at].index) % size_of(), 0);
    }
  }
}

TEST(Results, LongElementsReachTheOperationWhole) {
  const auto add = [](void* in, void* inout, int* count, MPI_Datatype* type) {
    int bytes = 0;
    MPI_Type_size(*type, &bytes);
    for (std::size_t at = 0; at < *count * (bytes / sizeof(int)); ++at)
      static_cast<int*>(inout)[at] += static_cast<int*>(in)[at];
  };
  MPI_Op op = MPI_OP_NULL;
  MPI_Op_create(add, 1, &op);
  for (const int ints : {3, 2501, 50'000}) {
    MPI_Datatype type = MPI_DATATYPE_NULL;
    MPI_Type_contiguous(ints, MPI_INT, &type);
    MPI_Type_commit(&type);
    const int count = 100'000 / ints;
    std::vector<int> values(count * ints, 1);
    MPI_Allreduce(MPI_IN_PLACE, values.data(), count, type, op, MPI_COMM_WORLD);
    EXPECT_EQ(values, std::vector(count * ints, size_of()));
    MPI_Type_free(&type);
  }
  MPI_Op_free(&op);
}

struct Padded {
  long double value;
  int terms;
};

void add_padded(void* in, void* inout, int* count, MPI_Datatype* /*type*/) {
  ASSERT_EQ((reinterpret_cast<std::uintptr_t>(in) | reinterpret_cast<std::uintptr_t>(inout)) % alignof(Padded), 0);
  const auto* const left = static_cast<const Padded*>(in);
  auto* const right = static_cast<Padded*>(inout);
  for (int at = 0; at < *count; ++at) {
    const Padded sum{left[at].value + right[at].value, left[at].terms + right[at].terms};
    // As an assignment of the whole structure may, this overwrites the padding.
    std::memset(&right[at], 0xff, sizeof(Padded));
    right[at].value = sum.value;
    right[at].terms = sum.terms;
  }
}

TEST(Results, AnOperationGetsAlignedStructuresWithTheirPadding) {
  const int lengths[] = {1, 1};
  const MPI_Aint offsets[] = {offsetof(Padded, value), offsetof(Padded, terms)};
  const MPI_Datatype fields[] = {MPI_LONG_DOUBLE, MPI_INT};
  MPI_Datatype type = MPI_DATATYPE_NULL;
  MPI_Type_create_struct(2, lengths, offsets, fields, &type);
  MPI_Type_commit(&type);
  MPI_Op op = MPI_OP_NULL;
  MPI_Op_create(add_padded, 1, &op);
  const auto is_sum = [ranks = size_of()](const Padded& it) { return it.value == ranks && it.terms == ranks; };

  // The last piece of each rank's share is a single element.
  const int piece = std::min(65536, 131072 / (size_of() - 1)) / static_cast<int>(sizeof(long double) + sizeof(int));
  const std::vector<Padded> ones(static_cast<std::size_t>(size_of()) * (piece + 1), {1, 1});
  std::vector<Padded> sums(ones.size());
  MPI_Allreduce(ones.data(), sums.data(), static_cast<int>(ones.size()), type, op, MPI_COMM_WORLD);
  EXPECT_TRUE(std::ranges::all_of(sums, is_sum));
  Padded share{};
  MPI_Reduce_scatter_block(ones.data(), &share, 1, type, op, MPI_COMM_WORLD);
  EXPECT_TRUE(is_sum(share));
  MPI_Op_free(&op);
  MPI_Type_free(&type);
}

MPI_Datatype every_other_int(int count) {
  MPI_Datatype type = MPI_DATATYPE_NULL;
  MPI_Type_vector(count, 1, 2, MPI_INT, &type);
  MPI_Type_commit(&type);
  return type;
}

TEST(Results, APendingCallKeepsItsOwnDatatypesAndNoOthers) {
  std::vector<int> values(200, rank_in());
  MPI_Request request = MPI_REQUEST_NULL;
  if (rank_in() == 0) MPI_Recv(nullptr, 0, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Datatype type = every_other_int(100);
  MPI_Ibcast(values.data(), 1, type, 0, MPI_COMM_WORLD, &request);
  MPI_Type_free(&type);
  if (rank_in() == 1) {
    const std::size_t before = mallinfo2().uordblks;
    for (int round = 0; round < 20'000; ++round) MPI_Type_free(&(type = every_other_int(3)));
    EXPECT_LT(mallinfo2().uordblks, before + 500'000);
    MPI_Send(nullptr, 0, MPI_INT, 0, 0, MPI_COMM_WORLD);
  }
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  for (int at = 0; at < 200; ++at) ASSERT_EQ(values[at], at % 2 == 0 ? 0 : rank_in());
}

TEST(Results, AWaitingRankKeepsMessagesMoving) {
  std::vector<int> message(300'000, rank_in());
  const int last = size_of() - 1;
  MPI_Request request = MPI_REQUEST_NULL;
  if (rank_in() == 0) MPI_Irecv(message.data(), 300'000, MPI_INT, last, 0, MPI_COMM_WORLD, &request);
  if (rank_in() == last) MPI_Ssend(message.data(), 300'000, MPI_INT, 0, 0, MPI_COMM_WORLD);
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  EXPECT_EQ(message.back(), rank_in() == 0 ? last : rank_in());

  // And the other way round: the last rank gets its result only if rank 0 serves the collective while it receives.
  MPI_Iallreduce(MPI_IN_PLACE, message.data(), 300'000, MPI_INT, MPI_MAX, MPI_COMM_WORLD, &request);
  if (rank_in() == 0) MPI_Recv(nullptr, 0, MPI_INT, last, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  if (rank_in() == last) MPI_Send(nullptr, 0, MPI_INT, 0, 1, MPI_COMM_WORLD);
  EXPECT_EQ(message, std::vector(300'000, last));
}

TEST(Threads, EachRunsCollectivesOnItsOwnCommunicator) {
  std::vector<MPI_Comm> comms(3);
  for (MPI_Comm& comm : comms) MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  std::vector<std::thread> threads;
  threads.reserve(comms.size());
  for (int index = 0; index < std::ssize(comms); ++index) {
    threads.emplace_back([&, index] { run_trials({comms[index]}, calls() / 3, seed() + index); });
  }
  for (std::thread& thread : threads) thread.join();
  for (MPI_Comm& comm : comms) MPI_Comm_free(&comm);
}

}  // namespace
}  // namespace halyard::test
