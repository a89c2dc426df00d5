#include "tests/mpi/coll/checks.h"

namespace halyard::test {
namespace {

constexpr int large_vector = 20001;

void for_each_reduction(int large, const std::function<void(const Case&, const Operation&)>& test) {
  const Operations operations;
  for_each_case(large, [&](const Case& c) {
    for (const Operation& operation : operations.for_form(c.form)) test(c, operation);
  });
}

TEST(Reductions, Reduce) {
  for_each_reduction(large_vector, [](const Case& c, const Operation& operation) {
    for (const Root& root : roots_of(c)) check_reduce(c, operation, root);
  });
}

TEST(Reductions, Allreduce) { for_each_reduction(large_vector, check_allreduce); }

TEST(Reductions, Scans) {
  for_each_reduction(large_vector, [](const Case& c, const Operation& operation) {
    if (c.is_inter()) return;
    check_scan(c, operation);
    check_exscan(c, operation);
  });
}

TEST(Reductions, ReduceScatter) {
  for_each_reduction(3001, [](const Case& c, const Operation& operation) {
    for (const bool is_varying : {false, true}) check_reduce_scatter(c, operation, is_varying);
  });
}

TEST(Reductions, AllRanksGetTheSameBits) {
  for (const int count : {3, large_vector}) check_same_bits(count);
}

TEST(Reductions, PaddedPairs) {
  struct Pair {
    long double value;
    int rank;
  };
  for (const int count : {1, 2001}) {
    std::vector<Pair> pairs(count, {-1.0L * rank_in(), rank_in()});
    MPI_Allreduce(MPI_IN_PLACE, pairs.data(), count, MPI_LONG_DOUBLE_INT, MPI_MINLOC, MPI_COMM_WORLD);
    for (const Pair& pair : pairs) ASSERT_EQ(pair.rank, size_of() - 1);
  }
}

}  // namespace
}  // namespace halyard::test
