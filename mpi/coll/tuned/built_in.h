#pragma once

// The built-in choice of algorithm. docs/collectives.md shows the same table.

#include "mpi/api/types.h"
#include "mpi/coll/tuned/catalogue.h"
#include "runtime/bytes.h"

namespace halyard::mpi::coll::tuned {

/// All that a choice may depend on. Every rank has to come to the same answer, so it holds only what all of them know
/// alike: never a count, or a datatype's shape.
struct Call {
  Collective collective;
  int ranks;
  /// The size that Open MPI matches against rules.
  Count bytes = 0;
  bool is_commutative = true;
  bool is_in_place = false;  ///< Only where that has to be so on all ranks or none.
};

/// Whether the job's hosts all represent numbers alike, so that a message may be cut at any byte.
bool has_like_hosts(const Comm& comm);

[[gnu::always_inline]] inline bool meets(Needs needs, const Call& call, const Comm& comm) {
  switch (needs) {
    case Needs::nothing:
      return true;
    case Needs::two_ranks:
      return call.ranks == 2;
    case Needs::even_ranks:
      return call.ranks % 2 == 0;
    case Needs::commutative:
      return call.is_commutative;
    case Needs::separate_buffers:
      return !call.is_in_place;
    case Needs::like_hosts:
      return has_like_hosts(comm);
  }
  return false;
}

/// The least that a call must have.
struct From {
  int ranks = 0;
  Count bytes = 0;
  Count bytes_per_rank = 0;
  Needs with = Needs::nothing;
};

struct Row {
  Collective collective;
  From from;
  Method method;
};

inline constexpr Count kib = KiB;

/// The last row that a call reaches wins. Each collective's first row takes any call.
inline constexpr Row built_in_rows[] = {
    {Collective::allgather, {}, {Allgather::direct}},
    {Collective::allgather, {.ranks = 5}, {Allgather::bruck}},
    {Collective::allgather, {.ranks = 5, .bytes_per_rank = 4 * kib + 1}, {Allgather::ring}},

    {Collective::allgatherv, {}, {Allgatherv::direct}},
    {Collective::allgatherv, {.ranks = 5}, {Allgatherv::bruck}},
    {Collective::allgatherv, {.ranks = 5, .bytes = 4 * kib + 1}, {Allgatherv::ring}},

    {Collective::allreduce, {}, {Allreduce::recursive_doubling}},
    {Collective::allreduce, {.bytes = 16 * kib + 1}, {Allreduce::rabenseifner}},

    {Collective::alltoall, {}, {Alltoall::pairwise}},
    {Collective::alltoall, {.with = Needs::separate_buffers}, {Alltoall::linear}},
    {Collective::alltoall, {.ranks = 33}, {Alltoall::bruck}},
    {Collective::alltoall, {.bytes_per_rank = 257}, {Alltoall::pairwise}},
    {Collective::alltoall, {.bytes_per_rank = 257, .with = Needs::separate_buffers}, {Alltoall::linear}},

    {Collective::alltoallv, {}, {Alltoallv::pairwise}},
    {Collective::alltoallv, {.with = Needs::separate_buffers}, {Alltoallv::linear}},

    {Collective::barrier, {}, {Barrier::bruck}},

    {Collective::bcast, {}, {Bcast::binomial}},
    {Collective::bcast, {.ranks = 5, .bytes_per_rank = 64 * kib, .with = Needs::like_hosts}, {Bcast::scatter_ring}},

    {Collective::exscan, {}, {Scan::recursive_doubling}},

    {Collective::gather, {}, {Gather::linear}},
    {Collective::gather, {.ranks = 17}, {Gather::binomial}},
    {Collective::gather, {.bytes_per_rank = kib + 1}, {Gather::linear}},

    {Collective::reduce, {}, {Reduce::binomial}},
    {Collective::reduce, {.ranks = 4, .bytes = 64 * kib + 1}, {Reduce::rabenseifner}},

    {Collective::reduce_scatter, {}, {ReduceScatter::nonoverlapping}},
    {Collective::reduce_scatter, {.with = Needs::commutative}, {ReduceScatter::pairwise}},
    {Collective::reduce_scatter, {.ranks = 5}, {ReduceScatter::nonoverlapping}},
    {Collective::reduce_scatter, {.bytes_per_rank = 4 * kib}, {ReduceScatter::butterfly}},
    {Collective::reduce_scatter, {.bytes_per_rank = 4 * kib, .with = Needs::commutative}, {ReduceScatter::pairwise}},

    {Collective::reduce_scatter_block, {}, {ReduceScatterBlock::linear}},
    {Collective::reduce_scatter_block, {.with = Needs::commutative}, {ReduceScatterBlock::pairwise}},
    {Collective::reduce_scatter_block, {.ranks = 5}, {ReduceScatterBlock::linear}},
    {Collective::reduce_scatter_block, {.bytes_per_rank = 4 * kib}, {ReduceScatterBlock::butterfly}},
    {Collective::reduce_scatter_block,
     {.bytes_per_rank = 4 * kib, .with = Needs::commutative},
     {ReduceScatterBlock::pairwise}},

    {Collective::scan, {}, {Scan::recursive_doubling}},

    {Collective::scatter, {}, {Scatter::linear_nb}},
    {Collective::scatter, {.ranks = 17}, {Scatter::binomial}},
    {Collective::scatter, {.bytes_per_rank = kib + 1}, {Scatter::linear_nb}},
};

/// Where the collective is a constant, the unrolled table leaves a few comparisons.
[[gnu::always_inline]] inline Method built_in(const Call& call, const Comm& comm) {
  Method method;
#pragma GCC unroll 64
  for (const Row& row : built_in_rows) {
    if (row.collective == call.collective && call.ranks >= row.from.ranks && call.bytes >= row.from.bytes &&
        call.bytes >= row.from.bytes_per_rank * call.ranks && meets(row.from.with, call, comm))
      method = row.method;
  }
  return method;
}

}  // namespace halyard::mpi::coll::tuned
