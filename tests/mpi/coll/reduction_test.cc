// Reductions, against a fold of all ranks' inputs in rank order.

#include <bit>
#include <cmath>
#include <numeric>

#include "tests/mpi/coll/support.h"

namespace halyard::test {
namespace {

constexpr int large_vector = 20001;

Word add(Word left, Word right) { return left + right; }

/// A word is the map x -> ax + b on 16 bits, with a odd. Composing such maps is associative but does not commute.
Word compose(Word left, Word right) {
  const Word left_a = left >> 16 | 1;
  const Word right_a = right >> 16 | 1;
  return (left_a * right_a) << 16 | ((right_a * (left & 0xffff) + right) & 0xffff);
}

template <Word function(Word, Word)>
void apply(void* in, void* inout, int* count, MPI_Datatype* type) {
  for (int element = 0; element < *count; ++element) {
    const int index = *type == MPI_UINT32_T ? element : 2 * element + 1;
    Word& right = static_cast<Word*>(inout)[index];
    right = function(static_cast<Word*>(in)[index], right);
  }
}

struct Operation {
  MPI_Op op;
  Word (*function)(Word, Word);
  Spacing spacing;

  /// Of the inputs of a group's first `ranks` ranks.
  Words fold(int group, int ranks, int count) const {
    Words result = words_from(group, 0, 0, count);
    for (int rank = 1; rank < ranks; ++rank) {
      const Words next = words_from(group, rank, 0, count);
      std::transform(result.begin(), result.end(), next.begin(), result.begin(), function);
    }
    return result;
  }
};

void for_each_reduction(int large, const std::function<void(const Case&, const Operation&)>& test) {
  MPI_Op adding = MPI_OP_NULL;
  MPI_Op composing = MPI_OP_NULL;
  MPI_Op_create(apply<add>, 1, &adding);
  MPI_Op_create(apply<compose>, 0, &composing);
  for_each_case(large, [&](const Case& c) {
    test(c, {MPI_SUM, add, Spacing::dense});
    test(c, {composing, compose, Spacing::spaced});
    if (c.form == Form::nonblocking) test(c, {adding, add, Spacing::spaced});
  });
  MPI_Op_free(&adding);
  MPI_Op_free(&composing);
}

/// This rank's buffers, and the result that it should get. In place, what lies beyond the result is unspecified.
class Buffers {
 public:
  Buffers(const Case& c, const Operation& operation, int count, const Words& result, bool in_place)
      : form_(c.form), in_place_(in_place), input_(operation.spacing, count), output_(input_), result_(result) {
    input_.put(0, words_from(c.group, c.rank, 0, count));
  }

  void check(auto blocking, auto nonblocking, auto persistent, auto counts, auto... rest) {
    const Array original = input_;
    const auto is_right = [&] {
      Array expected = output_;
      in_place_ ? void(expected = original) : expected.clear();
      expected.put(0, result_);
      return output_ == expected && input_ == original;
    };
    check_call(
        form_, [&] { in_place_ ? void(output_ = input_) : output_.clear(); }, is_right, blocking, nonblocking,
        persistent, in_place_ ? MPI_IN_PLACE : input_.data(), output_.data(), counts, input_.type(), rest...);
  }

 private:
  Form form_;
  bool in_place_;
  Array input_;
  Array output_;
  Words result_;
};

TEST(Reductions, Reduce) {
  for_each_reduction(large_vector, [](const Case& c, const Operation& operation) {
    for (const Root& root : roots_of(c)) {
      const Words result = root.is_here ? operation.fold(c.peer_group, c.peers, c.count) : Words();
      Buffers(c, operation, c.count, result, c.in_place && root.is_here)
          .check(FORMS(Reduce, reduce), c.count, operation.op, root.argument, c.comm);
    }
  });
}

TEST(Reductions, Allreduce) {
  for_each_reduction(large_vector, [](const Case& c, const Operation& operation) {
    Buffers(c, operation, c.count, operation.fold(c.peer_group, c.peers, c.count), c.in_place)
        .check(FORMS(Allreduce, allreduce), c.count, operation.op, c.comm);
  });
}

TEST(Reductions, Scans) {
  for_each_reduction(large_vector, [](const Case& c, const Operation& operation) {
    if (c.is_inter()) return;
    Buffers(c, operation, c.count, operation.fold(0, c.rank + 1, c.count), c.in_place)
        .check(FORMS(Scan, scan), c.count, operation.op, c.comm);
    Buffers(c, operation, c.count, c.rank == 0 ? Words() : operation.fold(0, c.rank, c.count), c.in_place)
        .check(FORMS(Exscan, exscan), c.count, operation.op, c.comm);
  });
}

TEST(Reductions, ReduceScatter) {
  for_each_reduction(3001, [](const Case& c, const Operation& operation) {
    // Both groups of an intercommunicator have to reduce as many elements.
    const int block = c.is_inter() ? c.count * c.peers : c.count;
    const int total = block * c.size;
    const Words all = operation.fold(c.peer_group, c.peers, total);
    const auto buffers_for = [&](const std::vector<int>& counts) {
      const auto first = all.begin() + std::accumulate(counts.begin(), counts.begin() + c.rank, 0);
      return Buffers(c, operation, total, Words(first, first + counts[c.rank]), c.in_place);
    };
    std::vector<int> counts(c.size, block);
    buffers_for(counts).check(FORMS(Reduce_scatter_block, reduce_scatter_block), block, operation.op, c.comm);
    counts.back() += std::exchange(counts.front(), 0);
    buffers_for(counts).check(FORMS(Reduce_scatter, reduce_scatter), counts.data(), operation.op, c.comm);
  });
}

TEST(Reductions, AllRanksGetTheSameBits) {
  for (const int count : {3, large_vector}) {
    for (MPI_Op op : {MPI_SUM, MPI_MIN}) {
      std::vector<double> values;
      for (const Word word : words_from(0, rank_in(), 0, count))
        values.push_back(std::ldexp(word, static_cast<int>(word % 40)) / 3);
      values[0] = rank_in() % 2 == 0 ? 0.0 : -0.0;
      values[1] = std::bit_cast<double>(0x7ff8000000000000 + rank_in());
      MPI_Allreduce(MPI_IN_PLACE, values.data(), count, MPI_DOUBLE, op, MPI_COMM_WORLD);
      std::vector<std::uint64_t> mine(count);
      std::transform(values.begin(), values.end(), mine.begin(),
                     [](double value) { return std::bit_cast<std::uint64_t>(value); });
      std::vector<std::uint64_t> first = mine;
      MPI_Bcast(first.data(), count, MPI_UINT64_T, 0, MPI_COMM_WORLD);
      EXPECT_TRUE(mine == first);
    }
  }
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
