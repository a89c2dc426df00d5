#include "mpi/topo/neighbourhood.h"

#include <algorithm>

#include "mpi/api/mpi_error.h"

namespace halyard::mpi {
namespace {

std::vector<Neighbour> numbered(std::span<const int> ranks) {
  std::vector<Neighbour> neighbours;
  for (const int rank : ranks) neighbours.push_back({rank, static_cast<int>(neighbours.size())});
  return neighbours;
}

Neighbourhood::Side side_of(const std::vector<Neighbour>& neighbours) {
  return {static_cast<int>(neighbours.size()),
          std::ranges::any_of(neighbours, [](const Neighbour& each) { return each.rank != MPI_PROC_NULL; })};
}

/// Adds the edges to other ranks, and returns the blocks of those to `own_rank`.
std::vector<int> sort_out(const std::vector<Neighbour>& neighbours, bool is_outgoing, int own_rank,
                          std::vector<Neighbourhood::Edge>& edges) {
  std::vector<int> own_blocks;
  for (const Neighbour& neighbour : neighbours) {
    if (neighbour.rank == own_rank) {
      own_blocks.push_back(neighbour.block);
    } else if (neighbour.rank != MPI_PROC_NULL) {
      edges.push_back({neighbour, is_outgoing});
    }
  }
  return own_blocks;
}

}  // namespace

Adjacency Adjacency::in_order(std::span<const int> sources, std::span<const int> destinations) {
  return {numbered(sources), numbered(destinations)};
}

Neighbourhood::Neighbourhood(const Adjacency& adjacency, int rank, int size)
    : incoming(side_of(adjacency.sources)), outgoing(side_of(adjacency.destinations)) {
  const std::vector<int> sent = sort_out(adjacency.destinations, true, rank, edges);
  const std::vector<int> received = sort_out(adjacency.sources, false, rank, edges);
  if (sent.size() != received.size()) {
    throw MpiError(MPI_ERR_TOPOLOGY, "rank {} is {} times its own destination, but {} times its own source", rank,
                   sent.size(), received.size());
  }
  for (std::size_t loop = 0; loop < sent.size(); ++loop) loops.push_back({sent[loop], received[loop]});

  // By distance first, so that all ranks have work from the start, and no rank is everybody's first target.
  std::ranges::stable_sort(edges, {}, [&](const Edge& edge) {
    const int from = edge.is_outgoing ? rank : edge.rank;
    const int to = edge.is_outgoing ? edge.rank : rank;
    return std::pair(to > from ? to - from : to - from + size, from);
  });
}

}  // namespace halyard::mpi
