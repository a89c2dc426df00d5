#pragma once

// Each of these makes one call, and compares what it leaves in all buffers with a simple reference.

#include "tests/mpi/coll/support.h"

namespace halyard::test {

enum class Exchange { regular, varying, typed };

void check_bcast(const Case& c, const Root& root);
/// A null `root` makes it an allgather.
void check_gather(const Case& c, bool is_varying, const Root* root);
void check_scatter(const Case& c, bool is_varying, const Root& root);
void check_alltoall(const Case& c, Exchange kind);

struct Operation {
  MPI_Op op;
  Word (*function)(Word, Word);
  Spacing spacing;
  bool commutes;

  /// Of the inputs of a group's first `ranks` ranks.
  Words fold(int group, int ranks, int count) const;
};

class Operations {
 public:
  Operations();
  Operations(const Operations&) = delete;
  ~Operations();

  /// MPI_SUM comes first.
  std::vector<Operation> for_form(Form form) const;

 private:
  MPI_Op adding_ = MPI_OP_NULL;
  MPI_Op composing_ = MPI_OP_NULL;
};

void check_reduce(const Case& c, const Operation& operation, const Root& root);
void check_allreduce(const Case& c, const Operation& operation);
void check_scan(const Case& c, const Operation& operation);
void check_exscan(const Case& c, const Operation& operation);
void check_reduce_scatter(const Case& c, const Operation& operation, bool is_varying);

/// That an allreduce of awkward doubles gives all ranks the same bits.
void check_same_bits(int count);

}  // namespace halyard::test
