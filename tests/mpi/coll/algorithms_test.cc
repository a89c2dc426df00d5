// Every algorithm, forced: its results, and the messages that it really sends.

#include <algorithm>
#include <cstdlib>
#include <set>

#include "tests/mpi/coll/checks.h"
#include "tests/mpi/coll/controls.h"

namespace halyard::test {
namespace {

constexpr Form forms[] = {Form::blocking, Form::nonblocking, Form::persistent};

bool is_among(const std::string& name, const std::set<std::string>& names) { return names.contains(name); }
bool has_root(const Pattern& it) { return is_among(it.collective, {"bcast", "gather", "reduce", "scatter"}); }
bool has_operation(const Pattern& it) {
  return it.collective.find("reduce") != std::string::npos || it.collective.ends_with("scan");
}

bool can_serve(const Pattern& it, const Case& c, const Operation& operation) {
  if (it.name == "two_proc") return c.size == 2;
  if (it.name == "neighbor") return c.size % 2 == 0;
  if (it.collective.starts_with("alltoall") && it.name.find("linear") != std::string::npos) return !c.in_place;
  if (it.collective == "bcast" && (it.name.starts_with("split") || it.name.starts_with("scatter")))
    return std::getenv("HALYARD_TEST_BYTE_ORDERS") == nullptr;
  return operation.commutes || !is_among(it.name, {"ring", "segmented_ring", "recursive_halving", "pairwise"});
}

void check(const std::string& collective, const Case& c, const Operation& operation, int root_rank) {
  const Root root{root_rank, root_rank, root_rank == c.rank, true};
  if (collective == "bcast") return check_bcast(c, root);
  if (collective == "gather") return check_gather(c, false, &root);
  if (collective == "scatter") return check_scatter(c, false, root);
  if (collective.starts_with("allgather")) return check_gather(c, collective.ends_with('v'), nullptr);
  if (collective == "alltoall") return check_alltoall(c, Exchange::regular);
  if (collective == "alltoallv") return check_alltoall(c, Exchange::varying);
  if (collective == "reduce") return check_reduce(c, operation, root);
  if (collective == "allreduce") return check_allreduce(c, operation);
  if (collective == "scan") return check_scan(c, operation);
  if (collective == "exscan") return check_exscan(c, operation);
  if (collective.starts_with("reduce_scatter"))
    return check_reduce_scatter(c, operation, !collective.ends_with("block"));
  check_call(
      c.form, [] {}, [] { return true; }, FORMS(Barrier, barrier), c.comm);
}

/// Tries every `step`-th root, from `first_root` on.
void check_forced(const Pattern& it, const Case& c, const Operations& operations, int first_root, int step) {
  SCOPED_TRACE(testing::Message() << it.collective << " " << it.name << ", form " << static_cast<int>(c.form)
                                  << ", count " << c.count << ", in place " << c.in_place);
  for (const Operation& operation : operations.for_form(c.form)) {
    for (int root = has_root(it) ? first_root % c.size : 0; root < (has_root(it) ? c.size : 1); root += step) {
      check(it.collective, c, operation, root);
      ASSERT_EQ(algorithm_used(it.collective) == it.number, can_serve(it, c, operation));
    }
    if (!has_operation(it)) break;
  }
}

TEST(Algorithms, MatchTheReference) {
  const Operations operations;
  // Among many ranks, the six ways of making a call share out the roots.
  const int step = size_of() <= 2 ? 1 : size_of() <= 4 ? 2 : 6;
  for (const Pattern& it : patterns) {
    // No segment size is a multiple of a word, or divides the message.
    for (const auto& [count, segment] : {std::pair{0, 10}, {7, 0}, {101, 150}}) {
      const Forced forced(it.collective, it.number, {segment, 2 + count % 2, count % 3});
      int way = count;
      for (const Form form : forms) {
        for (const bool in_place : {false, true})
          check_forced(it, {MPI_COMM_WORLD, form, count, in_place}, operations, way++ % step, step);
      }
    }
  }
}

/// Such sends finish only once they are matched.
TEST(Algorithms, CarryMessagesPastTheEagerLimit) {
  const Operations operations;
  for (const Pattern& it : patterns) {
    const Forced forced(it.collective, it.number, {.segment = 70001});
    const Case c{MPI_COMM_WORLD, forms[it.number % 2], 40001, it.number % 3 == 0};
    check_forced(it, c, operations, size_of() - 1, 1);
  }
}

TEST(Algorithms, OfAllreduceGiveAllRanksTheSameBits) {
  for (const Pattern& it : patterns) {
    if (it.collective != "allreduce") continue;
    const Forced forced(it.collective, it.number, {.segment = 64});
    SCOPED_TRACE(it.name);
    check_same_bits(301);
  }
}

/// The root sends one element, which the others receive as many.
TEST(Algorithms, OfBcastCutAlikeWhateverTheDatatypes) {
  constexpr int count = 100;
  MPI_Datatype whole = MPI_DATATYPE_NULL;
  MPI_Type_contiguous(count, type_of(Spacing::spaced), &whole);
  MPI_Type_commit(&whole);
  for (const Pattern& it : patterns) {
    if (it.collective != "bcast") continue;
    const Forced forced(it.collective, it.number, {.segment = 50});
    const bool has_one = rank_in() % 3 == 0;
    Array expected(has_one ? Spacing::spaced : Spacing::dense, count);
    Array buffer = expected;
    expected.put(0, words_from(0, 0, it.number, count));
    if (rank_in() == 0) buffer = expected;
    MPI_Bcast(buffer.data(), has_one ? 1 : count, has_one ? whole : buffer.type(), 0, MPI_COMM_WORLD);
    ASSERT_TRUE(buffer == expected) << it.name;
  }
  MPI_Type_free(&whole);
}

/// tests/unit/coll checks where the messages go.
TEST(Patterns, EachRankSendsAsManyMessagesAsItsAlgorithmDoes) {
  const Operations operations;
  int tried = 0;
  for (const Pattern& it : patterns) {
    const std::vector<std::string> sends = it.by_rank();
    if (std::ssize(sends) != size_of()) continue;
    const auto expected = std::ranges::count_if(sends[rank_in()], [](char letter) { return letter != '.'; });
    const Forced forced(it.collective, it.number, it.settings);
    for (const Form form : forms) {
      const Case c{MPI_COMM_WORLD, form, Pattern::words, false};
      const int sent = messages_sent_by([&] { check(it.collective, c, operations.for_form(form)[0], it.root); });
      ASSERT_EQ(sent, expected * (form == Form::persistent ? 2 : 1)) << it.collective << " " << it.name;
    }
    ++tried;
  }
  EXPECT_GT(tried, 0);
}

}  // namespace
}  // namespace halyard::test
