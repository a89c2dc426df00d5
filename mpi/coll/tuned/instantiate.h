#pragma once

// The definitions of all algorithms. One source file for each executor includes this, and nothing else should.

#include "mpi/coll/tuned/allgather.h"
#include "mpi/coll/tuned/allreduce.h"
#include "mpi/coll/tuned/alltoall.h"
#include "mpi/coll/tuned/barrier.h"
#include "mpi/coll/tuned/bcast.h"
#include "mpi/coll/tuned/gather_scatter.h"
#include "mpi/coll/tuned/reduce.h"
#include "mpi/coll/tuned/reduce_scatter.h"
#include "mpi/coll/tuned/scan.h"

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type.
#define HALYARD_INSTANTIATE_ALGORITHMS(Executor)                                                              \
  template void allgather(Executor&, const Team&, const std::optional<Data>&, const Blocks&, const Method&);  \
  template void allgatherv(Executor&, const Team&, const std::optional<Data>&, const Blocks&, const Method&); \
  template void allreduce(Executor&, const Team&, const Operands&, const Method&);                            \
  template void alltoall(Executor&, const Team&, const Exchange&, const Method&);                             \
  template void barrier(Executor&, const Team&, const Method&);                                               \
  template void bcast(Executor&, const Team&, const Stream&, int, const Method&);                             \
  template void gather(Executor&, const Team&, const Fan&, const Method&);                                    \
  template void scatter(Executor&, const Team&, const Fan&, const Method&);                                   \
  template void reduce(Executor&, const Team&, const Operands&, int, const Method&);                          \
  template void reduce_scatter(Executor&, const Team&, const Shares&, const Method&);                         \
  template void reduce_scatter_block(Executor&, const Team&, const Shares&, const Method&);                   \
  template void scan(Executor&, const Team&, const Operands&, const Method&);                                 \
  template void exscan(Executor&, const Team&, const Operands&, const Method&)
// NOLINTEND(bugprone-macro-parentheses)
