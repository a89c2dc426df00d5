#pragma once

// One collective call drawn at random, with its buffers and the result that it has to give.

#include <cstdint>
#include <random>
#include <vector>

#include "tests/mpi/harness.h"

namespace halyard::test {

class Trial {
 public:
  /// All ranks of `comm` pass generators in the same state, which they leave in the same state.
  Trial(MPI_Comm comm, std::mt19937& random);

  /// Nonblocking unless `request` is null.
  void call(MPI_Request* request);
  testing::AssertionResult is_right() const;

 private:
  enum Kind {
    // clang-format off
    barrier, bcast, gather, gatherv, scatter, scatterv, allgather, allgatherv, alltoall, alltoallv, alltoallw,
    reduce, allreduce, reduce_scatter, reduce_scatter_block, scan, exscan, kinds
    // clang-format on
  };

  /// Blocks of words, which lie next to each other or with a gap after each word.
  struct Side {
    int stride = 1;
    std::vector<int> counts;
    std::vector<int> starts;
    std::vector<std::uint32_t> words;

    void lay_out(int blocks, const std::function<int(int)>& count_for);
    std::uint32_t& at(int block, int index) { return words[(starts[block] + index) * stride]; }
    MPI_Datatype type() const;
  };

  bool is_any(std::initializer_list<Kind> some) const;
  bool sends_each() const;
  bool keeps_each() const;
  bool reaches(int from, int to) const;
  int count_between(int from, int to) const;
  std::uint32_t word(int from, int to, int index) const;
  void prepare();
  void move(MPI_Request* request);
  void combine(MPI_Request* request);

  MPI_Comm comm_;
  int rank_;
  int size_;
  Kind kind_;
  int count_;
  int root_;
  std::uint32_t salt_;
  bool commutes_;
  bool is_in_place_;
  Side sent_;
  Side received_;
  Side expected_;
  std::vector<int> sent_offsets_;  ///< In bytes, like the next.
  std::vector<int> received_offsets_;
  std::vector<MPI_Datatype> sent_types_;
  std::vector<MPI_Datatype> received_types_;
};

/// Makes so many random calls on the communicators, with several nonblocking ones under way at a time.
void run_trials(const std::vector<MPI_Comm>& comms, int calls, unsigned seed);

}  // namespace halyard::test
