// Graphs that every rank knows whole.

#include <algorithm>

#include "mpi/api/arguments.h"
#include "mpi/api/topo.h"
#include "mpi/topo/topology.h"

namespace halyard::mpi {
namespace {

class Graph : public Topology {
 public:
  Graph(std::span<const int> ends, std::span<const int> edges)
      : ends_(ends.begin(), ends.end()), edges_(edges.begin(), edges.end()) {}

  int kind() const override { return MPI_GRAPH; }
  int size() const { return static_cast<int>(ends_.size()); }
  /// For each node, where its neighbours end among the edges.
  std::span<const int> ends() const { return ends_; }
  std::span<const int> edges() const { return edges_; }
  std::span<const int> neighbours_of(int node) const {
    return edges().first(ends_[node]).subspan(node == 0 ? 0 : ends_[node - 1]);
  }

 private:
  Adjacency adjacency(const Comm& comm) const override {
    require_symmetric();
    return Adjacency::in_order(neighbours_of(comm.rank()), neighbours_of(comm.rank()));
  }

  /// Looks at the whole graph, so that all ranks fail alike and none waits for ever.
  void require_symmetric() const {
    std::vector<std::pair<int, int>> sorted;
    for (int from = 0; from < size(); ++from) {
      for (const int to : neighbours_of(from)) sorted.emplace_back(from, to);
    }
    std::ranges::sort(sorted);
    const auto count = [&](int from, int to) {
      const auto [first, last] = std::equal_range(sorted.begin(), sorted.end(), std::pair(from, to));
      return last - first;
    };
    for (const auto& [from, to] : sorted) {
      if (count(from, to) == count(to, from)) continue;
      throw MpiError(MPI_ERR_TOPOLOGY, "the graph has {} edges from rank {} to rank {}, but {} back", count(from, to),
                     from, to, count(to, from))
          .note("neighbourhood collectives need as many each way; MPI_Dist_graph_create makes directed graphs");
    }
  }

  std::vector<int> ends_;
  std::vector<int> edges_;
};

const Graph& graph_of(const Comm& comm) {
  return static_cast<const Graph&>(required_topology(comm, MPI_GRAPH, "graph", "MPI_Graph_create"));
}

Ref<Graph> checked_graph(const Comm& comm, int nnodes, std::span<const int> indx, const int* edges) {
  require_intra(comm);
  if (nnodes > comm.size()) {
    throw MpiError(MPI_ERR_ARG, "nnodes is {}, but the communicator has {} ranks", nnodes, comm.size());
  }
  int total = 0;
  for (int node = 0; node < nnodes; ++node) {
    if (indx[node] < total) {
      throw MpiError(MPI_ERR_ARG, "index[{}] is {}, but cannot be less than {}", node, indx[node], total)
          .note("each entry counts the neighbours of its node and of all before it");
    }
    total = indx[node];
  }
  const auto targets = checked_array(edges, total, "edges");
  check_ranks(targets, nnodes, "edges");
  return make_ref<Graph>(indx, targets);
}

std::span<const int> checked_neighbours(const Comm& comm, int rank) {
  const Graph& graph = graph_of(comm);
  if (!is_peer(rank, comm)) throw_bad_rank(rank, "rank", comm, MPI_ERR_RANK);
  return graph.neighbours_of(rank);
}

}  // namespace

Ref<Comm> graph_create(Comm& comm_old, int nnodes, std::span<const int> indx, const int* edges, bool /*reorder*/) {
  return split_into(*checked_graph(comm_old, nnodes, indx, edges), comm_old,
                    comm_old.rank() < nnodes ? 0 : MPI_UNDEFINED);
}

int graph_map(Comm& comm, int nnodes, std::span<const int> indx, const int* edges) {
  return comm.rank() < checked_graph(comm, nnodes, indx, edges)->size() ? comm.rank() : MPI_UNDEFINED;
}

void graphdims_get(Comm& comm, int& nnodes, int& nedges) {
  nnodes = graph_of(comm).size();
  nedges = static_cast<int>(graph_of(comm).edges().size());
}

void graph_get(Comm& comm, int maxindex, int maxedges, int* indx, int* edges) {
  copy_first(graph_of(comm).ends(), indx, maxindex, "index");
  copy_first(graph_of(comm).edges(), edges, maxedges, "edges");
}

int graph_neighbors_count(Comm& comm, int rank) { return static_cast<int>(checked_neighbours(comm, rank).size()); }

void graph_neighbors(Comm& comm, int rank, int maxneighbors, int* neighbors) {
  copy_first(checked_neighbours(comm, rank), neighbors, maxneighbors, "neighbors");
}

}  // namespace halyard::mpi
