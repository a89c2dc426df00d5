// How hints, parameters and rules files choose an algorithm. test_coll.py runs each suite with what it needs.

#include "tests/mpi/coll/checks.h"
#include "tests/mpi/coll/controls.h"

namespace halyard::test {
namespace {

constexpr int linear = 1;
constexpr int pipeline = 3;
constexpr int binary_tree = 5;

/// Broadcasts from rank 0, and returns the algorithm.
int bcast_algorithm(MPI_Comm comm, int words = 1) {
  check_bcast({comm, Form::blocking, words, false}, {0, 0, rank_in(comm) == 0, true});
  return algorithm_used("bcast");
}

/// Also checks by its messages that the algorithm did run.
void expect_bcast(int algorithm, MPI_Comm comm, int words = 1, int segments = 1) {
  const int sent = messages_sent_by([&] { EXPECT_EQ(bcast_algorithm(comm, words), algorithm); });
  if (rank_in(comm) != 0) return;
  EXPECT_EQ(sent, segments * (algorithm == linear ? size_of(comm) - 1 : algorithm == pipeline ? 1 : 2));
}

void expect_built_in_bcast(MPI_Comm comm) {
  const int binomial = 6;
  const int algorithm = bcast_algorithm(comm);
  EXPECT_TRUE(algorithm == 0 || algorithm == binomial) << algorithm;
}

int set_hint(MPI_Comm comm, const std::string& collective, const std::string& value) {
  MPI_Info info = MPI_INFO_NULL;
  MPI_Info_create(&info);
  MPI_Info_set(info, ("coll_tuned_" + collective + "_algorithm").c_str(), value.c_str());
  const int code = MPI_Comm_set_info(comm, info);
  MPI_Info_free(&info);
  return code;
}

/// Runs `test` among the ranks for which `is_member` holds.
void among(bool is_member, const std::function<void(MPI_Comm)>& test) {
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, is_member ? 0 : MPI_UNDEFINED, 0, &comm);
  if (!is_member) return;
  test(comm);
  MPI_Comm_free(&comm);
}

TEST(Steering, AWriteCountsFromTheNextCall) {
  expect_built_in_bcast(MPI_COMM_WORLD);
  for (const int algorithm : {linear, pipeline, binary_tree}) {
    const Forced forced("bcast", algorithm);
    expect_bcast(algorithm, MPI_COMM_WORLD);
    write_control("coll_tuned_use_dynamic_rules", 0);
    expect_built_in_bcast(MPI_COMM_WORLD);
    write_control("coll_tuned_use_dynamic_rules", 1);
  }
  expect_built_in_bcast(MPI_COMM_WORLD);
}

TEST(Steering, AHintBeatsTheParameterOnItsCommunicatorAlone) {
  among(true, [](MPI_Comm comm) {
    set_hint(comm, "bcast", "pipeline");
    expect_bcast(pipeline, comm);
    expect_built_in_bcast(MPI_COMM_WORLD);
    const Forced forced("bcast", linear);
    expect_bcast(pipeline, comm);
    expect_bcast(linear, MPI_COMM_WORLD);
    set_hint(comm, "bcast", "5");
    expect_bcast(binary_tree, comm);
    set_hint(comm, "bcast", "ignore");
    expect_bcast(linear, comm);
  });
}

TEST(Steering, AHintComesWithADuplicateAndReadsBack) {
  const char* const key = "coll_tuned_bcast_algorithm";
  MPI_Info info = MPI_INFO_NULL;
  MPI_Info_create(&info);
  MPI_Info_set(info, key, "pipeline");
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Comm_dup_with_info(MPI_COMM_WORLD, info, &comm);
  MPI_Info_free(&info);
  expect_bcast(pipeline, comm);

  MPI_Comm_get_info(comm, &info);
  char value[16] = "";
  int length = sizeof value;
  int found = 0;
  MPI_Info_get_string(info, key, &length, value, &found);
  EXPECT_STREQ(value, "pipeline");
  MPI_Info_free(&info);
  MPI_Comm_free(&comm);
}

TEST(Steering, AliasingCanBeRefused) {
  write_control("coll_base_allow_aliasing", 0);
  std::array<int, 2> both{};
  const int two = 2;
  const int zero = 0;
  MPI_Comm self = MPI_COMM_SELF;
  MPI_Datatype type = MPI_INT;
  const std::function<int()> calls[] = {
      [&] { return MPI_Reduce(&both, &both, 2, type, MPI_SUM, 0, self); },
      [&] { return MPI_Allreduce(&both, &both, 2, type, MPI_SUM, self); },
      [&] { return MPI_Reduce_scatter(&both, &both, &two, type, MPI_SUM, self); },
      [&] { return MPI_Reduce_scatter_block(&both, &both, 2, type, MPI_SUM, self); },
      [&] { return MPI_Scan(&both, &both, 2, type, MPI_SUM, self); },
      [&] { return MPI_Exscan(&both, &both, 2, type, MPI_SUM, self); },
      [&] { return MPI_Gather(&both, 2, type, &both, 2, type, 0, self); },
      [&] { return MPI_Gatherv(&both, 2, type, &both, &two, &zero, type, 0, self); },
      [&] { return MPI_Scatter(&both, 2, type, &both, 2, type, 0, self); },
      [&] { return MPI_Scatterv(&both, &two, &zero, type, &both, 2, type, 0, self); },
      [&] { return MPI_Allgather(&both, 2, type, &both, 2, type, self); },
      [&] { return MPI_Allgatherv(&both, 2, type, &both, &two, &zero, type, self); },
      [&] { return MPI_Alltoallv(&both, &two, &zero, type, &both, &two, &zero, type, self); },
      [&] { return MPI_Alltoallw(&both, &two, &zero, &type, &both, &two, &zero, &type, self); },
  };
  for (const auto& call : calls) expect_error(MPI_ERR_BUFFER, "in both sendbuf and recvbuf", call);
  EXPECT_EQ(MPI_Allreduce(&both, &both, 0, type, MPI_SUM, self), MPI_SUCCESS);
  write_control("coll_base_allow_aliasing", 1);
}

TEST(Steering, ABadHintIsRefusedWithTheChoices) {
  expect_error(MPI_ERR_INFO_VALUE, "allowed: ignore (0), linear (1), recursive_doubling (2)",
               [] { return set_hint(MPI_COMM_SELF, "scan", "ring"); });
}

// These take 60 ranks, and one of the files rules/blocks*.

TEST(Blocks, ServeCommunicatorsFromTheirSizeOn) {
  among(rank_in() < 4, expect_built_in_bcast);
  for (const int size : {16, 54}) among(rank_in() < size, [](MPI_Comm comm) { expect_bcast(linear, comm); });
  for (const int size : {55, 60}) among(rank_in() < size, [](MPI_Comm comm) { expect_bcast(binary_tree, comm); });
}

TEST(Blocks, HaveRulesBySizeWithSettings) {
  expect_bcast(binary_tree, MPI_COMM_WORLD, 255);
  expect_bcast(pipeline, MPI_COMM_WORLD, 256, 4);
}

TEST(Blocks, GiveWayToAForcedAlgorithm) {
  const Forced forced("bcast", pipeline);
  expect_bcast(pipeline, MPI_COMM_WORLD);
}

/// Takes 9 ranks, dealt out to three hosts, and rules/hosts.json.
TEST(Hosts, ChooseAmongBlocks) {
  among(rank_in() % 3 == 0, [](MPI_Comm comm) { expect_bcast(linear, comm); });
  among(rank_in() < 3, [](MPI_Comm comm) { expect_bcast(pipeline, comm); });
  expect_bcast(binary_tree, MPI_COMM_WORLD);
}

}  // namespace
}  // namespace halyard::test
