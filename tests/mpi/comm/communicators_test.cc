// Groups, communicators and topologies.

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <vector>

#include "tests/mpi/harness.h"

namespace halyard::test {
namespace {

using Ranks = std::vector<int>;

MPI_Group group_of(MPI_Comm comm) {
  MPI_Group group = MPI_GROUP_NULL;
  MPI_Comm_group(comm, &group);
  return group;
}

/// The ranks of MPI_COMM_WORLD that `is_wanted`.
Ranks world_ranks(const std::function<bool(int)>& is_wanted = [](int) { return true; }) {
  Ranks ranks;
  for (int rank = 0; rank < size_of(); ++rank) {
    if (is_wanted(rank)) ranks.push_back(rank);
  }
  return ranks;
}

Ranks reversed(Ranks ranks) {
  std::reverse(ranks.begin(), ranks.end());
  return ranks;
}

Ranks operator+(Ranks first, const Ranks& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

MPI_Group group_with(const Ranks& ranks) {
  MPI_Group world = group_of(MPI_COMM_WORLD);
  MPI_Group group = MPI_GROUP_NULL;
  MPI_Group_incl(world, static_cast<int>(ranks.size()), ranks.data(), &group);
  MPI_Group_free(&world);
  return group;
}

/// As ranks of MPI_COMM_WORLD. Frees the group.
Ranks members(MPI_Group group) {
  int size = 0;
  MPI_Group_size(group, &size);
  Ranks own(size);
  std::iota(own.begin(), own.end(), 0);
  Ranks ranks(size);
  MPI_Group world = group_of(MPI_COMM_WORLD);
  MPI_Group_translate_ranks(group, size, own.data(), world, ranks.data());
  MPI_Group_free(&world);
  MPI_Group_free(&group);
  return ranks;
}

/// Checks the groups, and that a message reaches each peer. Frees the communicator.
void expect_members(MPI_Comm comm, const Ranks& local, const Ranks& peers) {
  ASSERT_NE(comm, MPI_COMM_NULL);
  EXPECT_EQ(members(group_of(comm)), local);
  EXPECT_EQ(local.at(rank_in(comm)), rank_in());
  const Ranks mine(peers.size(), rank_in());
  Ranks heard(peers.size());
  MPI_Alltoall(mine.data(), 1, MPI_INT, heard.data(), 1, MPI_INT, comm);
  EXPECT_EQ(heard, peers);
  MPI_Comm_free(&comm);
}

void expect_members(MPI_Comm comm, const Ranks& ranks) { expect_members(comm, ranks, ranks); }

int compared(MPI_Comm first, MPI_Comm second) {
  int result = 0;
  MPI_Comm_compare(first, second, &result);
  return result;
}

Ranks same_parity() {
  return world_ranks([](int rank) { return rank % 2 == rank_in() % 2; });
}
Ranks other_parity() {
  return world_ranks([](int rank) { return rank % 2 != rank_in() % 2; });
}

TEST(Groups, SetOperationsKeepTheStandardsOrder) {
  const Ranks evens = world_ranks([](int rank) { return rank % 2 == 0; });
  const Ranks odds = world_ranks([](int rank) { return rank % 2 != 0; });
  MPI_Group shuffled = group_with(odds + reversed(evens));
  MPI_Group even = group_with(evens);
  MPI_Group result = MPI_GROUP_NULL;
  MPI_Group_union(even, shuffled, &result);
  EXPECT_EQ(members(result), evens + odds);
  MPI_Group_intersection(shuffled, even, &result);
  EXPECT_EQ(members(result), reversed(evens));
  MPI_Group_difference(shuffled, even, &result);
  EXPECT_EQ(members(result), odds);
  MPI_Group_difference(even, shuffled, &result);
  EXPECT_EQ(result, MPI_GROUP_EMPTY);

  int rank = 0;
  MPI_Group_rank(even, &rank);
  EXPECT_EQ(rank, rank_in() % 2 == 0 ? rank_in() / 2 : MPI_UNDEFINED);
  MPI_Group_free(&shuffled);
  MPI_Group_free(&even);
}

TEST(Groups, RangesAndExclusions) {
  const int last = size_of() - 1;
  MPI_Group world = group_of(MPI_COMM_WORLD);
  MPI_Group result = MPI_GROUP_NULL;
  int falling[][3] = {{last, 0, -2}};
  MPI_Group_range_incl(world, 1, falling, &result);
  EXPECT_EQ(members(result), reversed(world_ranks([&](int rank) { return rank % 2 == last % 2; })));
  MPI_Group_range_excl(world, 1, falling, &result);
  EXPECT_EQ(members(result), world_ranks([&](int rank) { return rank % 2 != last % 2; }));
  MPI_Group_excl(world, 1, &last, &result);
  EXPECT_EQ(members(result), world_ranks([&](int rank) { return rank != last; }));

  const int twice[] = {0, 0};
  const int outside = 99;
  int stuck[][3] = {{0, 0, 0}};
  expect_error(MPI_ERR_RANK, "ranks[1] names rank 0 a second time",
               [&] { return MPI_Group_incl(world, 2, twice, &result); });
  expect_error(MPI_ERR_RANK, "ranks[0] names rank 99", [&] { return MPI_Group_excl(world, 1, &outside, &result); });
  expect_error(MPI_ERR_ARG, "stride of 0", [&] { return MPI_Group_range_incl(world, 1, stuck, &result); });
  MPI_Group_free(&world);
}

/// Ranks hold different numbers of communicators, so that their context ids differ, and unevenly.
class Communicators : public testing::Test {
 protected:
  void SetUp() override {
    for (MPI_Comm& comm : padding_) MPI_Comm_dup(MPI_COMM_SELF, &comm);
  }
  void TearDown() override {
    for (MPI_Comm& comm : padding_) MPI_Comm_free(&comm);
  }

  MPI_Comm made_ = MPI_COMM_NULL;

 private:
  std::vector<MPI_Comm> padding_ = std::vector<MPI_Comm>(rank_in() * rank_in() % 5);
};

TEST_F(Communicators, DuplicatesKeepMessagesApart) {
  MPI_Comm_dup(MPI_COMM_WORLD, &made_);
  EXPECT_EQ(compared(made_, made_), MPI_IDENT);
  EXPECT_EQ(compared(made_, MPI_COMM_WORLD), MPI_CONGRUENT);
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Isend(nullptr, 0, MPI_INT, (rank_in() + 1) % size_of(), 0, made_, &request);
  MPI_Probe(MPI_ANY_SOURCE, 0, made_, MPI_STATUS_IGNORE);
  int found = 0;
  MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
  EXPECT_FALSE(found);
  MPI_Recv(nullptr, 0, MPI_INT, MPI_ANY_SOURCE, 0, made_, MPI_STATUS_IGNORE);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  expect_members(made_, world_ranks());
}

TEST_F(Communicators, ManyNonblockingDuplicates) {
  std::array<MPI_Comm, 20> comms{};
  std::array<MPI_Request, 20> requests{};
  for (std::size_t index = 0; index < comms.size(); ++index)
    MPI_Comm_idup(MPI_COMM_WORLD, &comms[index], &requests[index]);
  MPI_Waitall(requests.size(), requests.data(), MPI_STATUSES_IGNORE);
  for (MPI_Comm comm : comms) expect_members(comm, world_ranks());
}

TEST_F(Communicators, Split) {
  MPI_Comm_split(MPI_COMM_WORLD, rank_in() % 2, -rank_in(), &made_);
  EXPECT_EQ(compared(made_, MPI_COMM_WORLD), size_of() == 1 ? MPI_CONGRUENT : MPI_UNEQUAL);
  expect_members(made_, reversed(same_parity()));

  MPI_Comm_split(MPI_COMM_WORLD, rank_in() == 0 ? MPI_UNDEFINED : 5, 0, &made_);
  if (rank_in() != 0) return expect_members(made_, world_ranks([](int rank) { return rank != 0; }));
  EXPECT_EQ(made_, MPI_COMM_NULL);
}

TEST_F(Communicators, SplitByHost) {
  using Name = std::array<char, MPI_MAX_PROCESSOR_NAME>;
  Name own{};
  int length = 0;
  MPI_Get_processor_name(own.data(), &length);
  own.back() = std::endian::native == std::endian::big ? 'B' : 'L';  // Unlike ranks of one host share nothing.
  std::vector<Name> names(size_of());
  MPI_Allgather(own.data(), sizeof own, MPI_CHAR, names.data(), sizeof own, MPI_CHAR, MPI_COMM_WORLD);
  auto neighbours = world_ranks();
  std::erase_if(neighbours, [&](int rank) { return names[rank] != own; });

  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, -rank_in(), MPI_INFO_NULL, &made_);
  const int with_all = size_of() == 1 ? MPI_CONGRUENT : MPI_SIMILAR;
  EXPECT_EQ(compared(made_, MPI_COMM_WORLD), std::ssize(neighbours) == size_of() ? with_all : MPI_UNEQUAL);
  expect_members(made_, reversed(neighbours));
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_HW_GUIDED, 0, MPI_INFO_NULL, &made_);
  EXPECT_EQ(made_, MPI_COMM_NULL);
}

TEST_F(Communicators, FromDisjointGroups) {
  MPI_Group group = group_with(reversed(same_parity()));
  MPI_Comm_create(MPI_COMM_WORLD, group, &made_);
  expect_members(made_, reversed(same_parity()));
  // Only the members call this one.
  for (int round = 0; round <= rank_in() % 2; ++round) {
    MPI_Comm_create_group(MPI_COMM_WORLD, group, 3, &made_);
    expect_members(made_, reversed(same_parity()));
  }
  MPI_Group_free(&group);
}

TEST_F(Communicators, BetweenGroups) {
  if (size_of() == 1) return;
  const bool is_odd = rank_in() % 2 != 0;
  MPI_Comm local = MPI_COMM_NULL;
  MPI_Comm inter = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, is_odd ? 1 : 0, 0, &local);
  MPI_Intercomm_create(local, size_of(local) - 1, MPI_COMM_WORLD, other_parity().back(), 9, &inter);
  MPI_Comm_free(&local);
  MPI_Group group = MPI_GROUP_NULL;
  MPI_Comm_remote_group(inter, &group);
  EXPECT_EQ(members(group), other_parity());

  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Comm_idup(inter, &made_, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  EXPECT_EQ(compared(made_, inter), MPI_CONGRUENT);
  expect_members(made_, same_parity(), other_parity());

  MPI_Comm_split(inter, 0, -rank_in(), &made_);
  expect_members(made_, reversed(same_parity()), reversed(other_parity()));
  MPI_Comm_split(inter, is_odd ? 1 : 0, 0, &made_);
  EXPECT_EQ(made_, MPI_COMM_NULL);

  group = group_with({same_parity().back()});
  MPI_Comm_create(inter, group, &made_);
  MPI_Group_free(&group);
  if (rank_in() == same_parity().back())
    expect_members(std::exchange(made_, MPI_COMM_NULL), {rank_in()}, {other_parity().back()});
  EXPECT_EQ(made_, MPI_COMM_NULL);

  const Ranks evens = is_odd ? other_parity() : same_parity();
  const Ranks odds = is_odd ? same_parity() : other_parity();
  MPI_Intercomm_merge(inter, is_odd ? 0 : 1, &made_);
  expect_members(made_, odds + evens);
  MPI_Intercomm_merge(inter, is_odd ? 1 : 2, &made_);
  expect_members(made_, evens + odds);
  expect_members(inter, same_parity(), other_parity());
}

TEST_F(Communicators, BadArgumentsAreQuoted) {
  MPI_Comm world = MPI_COMM_WORLD;
  int size = 0;
  expect_error(MPI_ERR_COMM, "MPI_COMM_WORLD is predefined", [&] { return MPI_Comm_free(&world); });
  expect_error(MPI_ERR_COMM, "not an intercommunicator", [&] { return MPI_Comm_remote_size(world, &size); });
  expect_error(MPI_ERR_ARG, "color is -7", [&] { return MPI_Comm_split(world, -7, 0, &made_); });
  expect_error(MPI_ERR_ARG, "split_type is 4", [&] { return MPI_Comm_split_type(world, 4, 0, MPI_INFO_NULL, &made_); });
  expect_error(MPI_ERR_RANK, "remote_leader is 99",
               [&] { return MPI_Intercomm_create(MPI_COMM_SELF, 0, world, 99, 0, &made_); });
  if (size_of() == 1) return;
  MPI_Group group = group_of(world);
  expect_error(MPI_ERR_GROUP, "not a member", [&] { return MPI_Comm_create(MPI_COMM_SELF, group, &made_); });
  MPI_Group_free(&group);
}

TEST(Topologies, DimensionsAreBalanced) {
  const auto dims_for = [](int nodes, Ranks dims) {
    MPI_Dims_create(nodes, static_cast<int>(dims.size()), dims.data());
    return dims;
  };
  EXPECT_EQ(dims_for(72, {0, 0}), (Ranks{9, 8}));
  EXPECT_EQ(dims_for(5040, {0, 0, 0}), (Ranks{21, 16, 15}));
  EXPECT_EQ(dims_for(7, {0, 0, 0}), (Ranks{7, 1, 1}));
  EXPECT_EQ(dims_for(360, {0, 5, 0, 0}), (Ranks{6, 5, 4, 3}));
  EXPECT_EQ(dims_for(2147483647, {0, 0}), (Ranks{2147483647, 1}));
  EXPECT_EQ(dims_for(1, {}), Ranks{});
  int dims[] = {0, 4};
  expect_error(MPI_ERR_DIMS, "dims[1] is 4", [&] { return MPI_Dims_create(6, 2, dims); });
  expect_error(MPI_ERR_DIMS, "make 4 nodes, not 8", [&] { return MPI_Dims_create(8, 1, &dims[1]); });
}

TEST(Topologies, Grid) {
  using Pair = std::array<int, 2>;
  const int columns = std::min(size_of(), 2);
  const Pair dims{size_of() / columns, columns};
  const Pair periods{1, 0};
  MPI_Comm original = MPI_COMM_NULL;
  MPI_Cart_create(MPI_COMM_WORLD, 2, dims.data(), periods.data(), 1, &original);
  ASSERT_EQ(original == MPI_COMM_NULL, rank_in() >= dims[0] * dims[1]);
  if (original == MPI_COMM_NULL) return;
  MPI_Comm grid = MPI_COMM_NULL;
  MPI_Comm_dup(original, &grid);
  MPI_Comm_free(&original);

  const int rank = rank_in(grid);
  const int size = size_of(grid);
  std::array<Pair, 3> got{};
  MPI_Cart_get(grid, 2, got[0].data(), got[1].data(), got[2].data());
  EXPECT_EQ(got, (std::array{dims, periods, Pair{rank / columns, rank % columns}}));
  Pair neighbours{};
  MPI_Cart_shift(grid, 0, 1, &neighbours[0], &neighbours[1]);
  EXPECT_EQ(neighbours, (Pair{(rank + size - columns) % size, (rank + columns) % size}));
  MPI_Cart_shift(grid, 1, 1, &neighbours[0], &neighbours[1]);
  EXPECT_EQ(neighbours, (Pair{rank % columns == 0 ? MPI_PROC_NULL : rank - 1,
                              rank % columns == columns - 1 ? MPI_PROC_NULL : rank + 1}));
  int found = 0;
  MPI_Cart_rank(grid, Pair{-1, 0}.data(), &found);
  EXPECT_EQ(found, size - columns);

  MPI_Comm column = MPI_COMM_NULL;
  MPI_Cart_sub(grid, Pair{1, 0}.data(), &column);
  MPI_Topo_test(column, &found);
  EXPECT_EQ(found, MPI_CART);
  expect_members(column, world_ranks([&](int other) { return other < size && other % columns == rank % columns; }));

  MPI_Comm_set_errhandler(grid, MPI_ERRORS_RETURN);
  expect_error(MPI_ERR_ARG, "coords[1] is 2", [&] { return MPI_Cart_rank(grid, Pair{0, 2}.data(), &found); });
  expect_error(MPI_ERR_TOPOLOGY, "no Cartesian topology", [&] { return MPI_Cartdim_get(MPI_COMM_WORLD, &found); });
  MPI_Comm_free(&grid);
}

}  // namespace
}  // namespace halyard::test
