#pragma once

// Each of MPI's collectives on doubles, in its blocking and its nonblocking form.

#include <mpi.h>

#include <vector>

namespace halyard::bench {

/// One side's blocks, in doubles. A collective with one block, or with equal ones, reads only `count`.
struct Side {
  std::vector<double> values;
  int count = 0;
  std::vector<int> counts;
  std::vector<int> displacements;
  std::vector<int> byte_displacements;
};

struct Operands {
  int rank = 0;
  Side sent;
  Side received;
  std::vector<MPI_Datatype> types;
};

/// Whose data reaches which rank. The root is rank 0.
enum class Flow { none, from_root, to_root, from_all, from_lower, from_lower_and_self };

enum Blocks : unsigned {
  /// A rank sends one block, and receives one: the sum of those that reach it.
  kSingle = 0,
  /// It sends each rank a block of its own.
  kSendsEach = 1,
  /// It keeps the blocks that reach it apart.
  kKeepsEach = 2,
  kVarying = 4,
};

struct Collective {
  const char* name;
  Flow flow;
  unsigned blocks;
  /// Nonblocking unless `request` is null.
  int (*call)(Operands& operands, MPI_Request* request);
};

/// By its name in lower case.
const Collective& collective_named(const char* name);

}  // namespace halyard::bench
