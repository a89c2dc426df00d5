#pragma once

#include <span>
#include <vector>

namespace halyard::mpi {

struct Neighbour {
  int rank;   ///< May be MPI_PROC_NULL.
  int block;  ///< Its place in a collective's buffer.
};

/// One rank's edges. The nth that it has to some rank is the nth that that rank has from it.
struct Adjacency {
  std::vector<Neighbour> sources;
  std::vector<Neighbour> destinations;

  /// With the blocks in the same order as the ranks.
  static Adjacency in_order(std::span<const int> sources, std::span<const int> destinations);
};

/// An adjacency, sorted out for collectives.
struct Neighbourhood {
  struct Edge : Neighbour {
    bool is_outgoing;
  };
  struct Loop {
    int sent_block;
    int received_block;
  };
  struct Side {
    int blocks;
    bool is_used;  ///< Whether any block has a real rank.
  };

  Neighbourhood(const Adjacency& adjacency, int rank, int size);

  Side incoming;
  Side outgoing;
  /// To and from other ranks, in an order that all ranks share. So ranks may take any number at a time and wait for
  /// those: the first unfinished edge of the whole graph is then always under way at both its ends.
  std::vector<Edge> edges;
  std::vector<Loop> loops;
};

}  // namespace halyard::mpi
