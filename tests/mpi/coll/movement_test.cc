// The collectives that only move data.

#include "tests/mpi/coll/checks.h"

namespace halyard::test {
namespace {

constexpr int large_block = 9001;

TEST(Movement, Bcast) {
  for_each_case(140001, [](const Case& c) {
    if (c.in_place) return;
    for (const Root& root : roots_of(c)) check_bcast(c, root);
  });
}

TEST(Movement, GatherAndScatter) {
  for_each_case(large_block, [](const Case& c) {
    for (const Root& root : roots_of(c)) {
      for (const bool is_varying : {false, true}) {
        check_gather(c, is_varying, &root);
        check_scatter(c, is_varying, root);
      }
    }
  });
}

TEST(Movement, Allgather) {
  for_each_case(large_block, [](const Case& c) {
    for (const bool is_varying : {false, true}) check_gather(c, is_varying, nullptr);
  });
}

TEST(Movement, Alltoall) {
  for_each_case(large_block, [](const Case& c) {
    for (const Exchange kind : {Exchange::regular, Exchange::varying, Exchange::typed}) check_alltoall(c, kind);
  });
}

TEST(Movement, LargeCountFormsTakeWideArrays) {
  const int size = size_of();
  const std::vector<MPI_Count> counts(size, 1);
  std::vector<MPI_Aint> displacements;
  std::vector<int> expected;
  for (int rank = size - 1; rank >= 0; --rank) {
    displacements.push_back(rank);
    expected.push_back(rank);
  }
  const int rank = rank_in();
  std::vector<int> all(size);
  MPI_Allgatherv_c(&rank, 1, MPI_INT, all.data(), counts.data(), displacements.data(), MPI_INT, MPI_COMM_WORLD);
  EXPECT_EQ(all, expected);
}

}  // namespace
}  // namespace halyard::test
