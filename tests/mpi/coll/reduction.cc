// Reductions, against a fold of all ranks' inputs in rank order.

#include <bit>
#include <cmath>
#include <cstdlib>
#include <numeric>

#include "tests/mpi/coll/checks.h"

namespace halyard::test {
namespace {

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

}  // namespace

Words Operation::fold(int group, int ranks, int count) const {
  Words result = words_from(group, 0, 0, count);
  for (int rank = 1; rank < ranks; ++rank) {
    const Words next = words_from(group, rank, 0, count);
    std::transform(result.begin(), result.end(), next.begin(), result.begin(), function);
  }
  return result;
}

Operations::Operations() {
  MPI_Op_create(apply<add>, 1, &adding_);
  MPI_Op_create(apply<compose>, 0, &composing_);
}

Operations::~Operations() {
  MPI_Op_free(&adding_);
  MPI_Op_free(&composing_);
}

std::vector<Operation> Operations::for_form(Form form) const {
  std::vector<Operation> all{{MPI_SUM, add, Spacing::dense, true}, {composing_, compose, Spacing::spaced, false}};
  if (form == Form::nonblocking) all.push_back({adding_, add, Spacing::spaced, true});
  return all;
}

void check_reduce(const Case& c, const Operation& operation, const Root& root) {
  const Words result = root.is_here ? operation.fold(c.peer_group, c.peers, c.count) : Words();
  Buffers(c, operation, c.count, result, c.in_place && root.is_here)
      .check(FORMS(Reduce, reduce), c.count, operation.op, root.argument, c.comm);
}

void check_allreduce(const Case& c, const Operation& operation) {
  Buffers(c, operation, c.count, operation.fold(c.peer_group, c.peers, c.count), c.in_place)
      .check(FORMS(Allreduce, allreduce), c.count, operation.op, c.comm);
}

void check_scan(const Case& c, const Operation& operation) {
  Buffers(c, operation, c.count, operation.fold(0, c.rank + 1, c.count), c.in_place)
      .check(FORMS(Scan, scan), c.count, operation.op, c.comm);
}

void check_exscan(const Case& c, const Operation& operation) {
  Buffers(c, operation, c.count, c.rank == 0 ? Words() : operation.fold(0, c.rank, c.count), c.in_place)
      .check(FORMS(Exscan, exscan), c.count, operation.op, c.comm);
}

void check_reduce_scatter(const Case& c, const Operation& operation, bool is_varying) {
  // Both groups of an intercommunicator have to reduce as many elements.
  const int block = c.is_inter() ? c.count * c.peers : c.count;
  const int total = block * c.size;
  const Words all = operation.fold(c.peer_group, c.peers, total);
  std::vector<int> counts(c.size, block);
  if (is_varying) counts.back() += std::exchange(counts.front(), 0);
  const auto first = all.begin() + std::accumulate(counts.begin(), counts.begin() + c.rank, 0);
  Buffers buffers(c, operation, total, Words(first, first + counts[c.rank]), c.in_place);
  is_varying ? buffers.check(FORMS(Reduce_scatter, reduce_scatter), counts.data(), operation.op, c.comm)
             : buffers.check(FORMS(Reduce_scatter_block, reduce_scatter_block), block, operation.op, c.comm);
}

void check_same_bits(int count) {
  for (MPI_Op op : {MPI_SUM, MPI_MIN}) {
    std::vector<double> values;
    for (const Word word : words_from(0, rank_in(), 0, count))
      values.push_back(std::ldexp(word, static_cast<int>(word % 40)) / 3);
    values[0] = rank_in() % 2 == 0 ? 0.0 : -0.0;
    // Of two NaNs, unlike processors need not pass on the same one.
    const int payload = std::getenv("HALYARD_TEST_BYTE_ORDERS") == nullptr ? rank_in() : 1;
    values[1] = std::bit_cast<double>(0x7ff8000000000000 + payload);
    MPI_Allreduce(MPI_IN_PLACE, values.data(), count, MPI_DOUBLE, op, MPI_COMM_WORLD);
    std::vector<std::uint64_t> mine(count);
    std::transform(values.begin(), values.end(), mine.begin(),
                   [](double value) { return std::bit_cast<std::uint64_t>(value); });
    std::vector<std::uint64_t> first = mine;
    MPI_Bcast(first.data(), count, MPI_UINT64_T, 0, MPI_COMM_WORLD);
    EXPECT_TRUE(mine == first);
  }
}

}  // namespace halyard::test
