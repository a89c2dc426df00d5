#include <algorithm>
#include <vector>

#include "tests/mpi/harness.h"

namespace halyard::test {
namespace {

using Ints = std::vector<int>;

int kind_of(MPI_Comm comm) {
  int kind = 0;
  MPI_Topo_test(comm, &kind);
  return kind;
}

/// Only what a duplicate inherits is left to see.
MPI_Comm duplicate_and_free(MPI_Comm comm) {
  MPI_Comm copy = MPI_COMM_NULL;
  MPI_Comm_dup(comm, &copy);
  MPI_Comm_free(&comm);
  return copy;
}

struct Edges {
  explicit Edges(MPI_Comm comm) {
    int in = 0;
    int out = 0;
    MPI_Dist_graph_neighbors_count(comm, &in, &out, &weighted);
    sources = source_weights = Ints(in, -1);
    destinations = destination_weights = Ints(out, -1);
    MPI_Dist_graph_neighbors(comm, in, sources.data(), source_weights.data(), out, destinations.data(),
                             destination_weights.data());
  }

  int weighted = -1;
  Ints sources, source_weights, destinations, destination_weights;
};

TEST(Graph, IsKnownWholeAndLeavesSpareRanksOut) {
  // Node n has n neighbours, all of them node 0.
  const int nodes = std::max(1, size_of() - 1);
  Ints index;
  for (int node = 0; node < nodes; ++node) index.push_back(node * (node + 1) / 2);
  const Ints edges(index.back(), 0);
  int mapped = 0;
  MPI_Comm graph = MPI_COMM_NULL;
  MPI_Graph_map(MPI_COMM_WORLD, nodes, index.data(), edges.data(), &mapped);
  MPI_Graph_create(MPI_COMM_WORLD, nodes, index.data(), edges.data(), 1, &graph);
  ASSERT_EQ(graph == MPI_COMM_NULL, rank_in() >= nodes);
  ASSERT_EQ(mapped, graph == MPI_COMM_NULL ? MPI_UNDEFINED : rank_in(graph));
  if (graph == MPI_COMM_NULL) return;

  graph = duplicate_and_free(graph);
  EXPECT_EQ(kind_of(graph), MPI_GRAPH);
  Ints totals(2);
  MPI_Graphdims_get(graph, totals.data(), &totals[1]);
  EXPECT_EQ(totals, (Ints{nodes, index.back()}));
  Ints index_seen(nodes, -1);
  Ints edges_seen(edges.size(), -1);
  MPI_Graph_get(graph, nodes, index.back(), index_seen.data(), edges_seen.data());
  EXPECT_EQ(index_seen, index);
  EXPECT_EQ(edges_seen, edges);
  for (int node = 0; node < nodes; ++node) {
    int count = -1;
    Ints neighbours(3, -1);
    MPI_Graph_neighbors_count(graph, node, &count);
    MPI_Graph_neighbors(graph, node, 2, neighbours.data());
    EXPECT_EQ(count, node);
    EXPECT_EQ(neighbours, (Ints{node > 0 ? 0 : -1, node > 1 ? 0 : -1, -1}));
  }
  if (nodes > 1) {
    MPI_Comm_set_errhandler(graph, MPI_ERRORS_RETURN);
    expect_error(MPI_ERR_TOPOLOGY, "from rank 1 to rank 0, but 0 back",
                 [&] { return MPI_Neighbor_allgather(nullptr, 0, MPI_INT, nullptr, 0, MPI_INT, graph); });
  }
  MPI_Comm_free(&graph);
}

TEST(Graph, WithNoNodesIsNull) {
  MPI_Comm graph = MPI_COMM_WORLD;
  MPI_Graph_create(MPI_COMM_WORLD, 0, nullptr, nullptr, 0, &graph);
  EXPECT_EQ(graph, MPI_COMM_NULL);
}

TEST(DistributedGraph, AdjacentKeepsOrderAndWeights) {
  const int next = (rank_in() + 1) % size_of();
  const int previous = (rank_in() + size_of() - 1) % size_of();
  const Ints sources{previous, rank_in(), previous};
  const Ints destinations{rank_in(), next, next};
  const Ints in_weights{1, 0, 2};
  const Ints out_weights{0, 1, 2};
  for (const bool weighted : {true, false}) {
    MPI_Comm graph = MPI_COMM_NULL;
    MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, 3, sources.data(), weighted ? in_weights.data() : MPI_UNWEIGHTED, 3,
                                   destinations.data(), weighted ? out_weights.data() : MPI_UNWEIGHTED, MPI_INFO_NULL,
                                   0, &graph);
    graph = duplicate_and_free(graph);
    const Edges edges(graph);
    EXPECT_EQ(kind_of(graph), MPI_DIST_GRAPH);
    EXPECT_EQ(edges.weighted, weighted ? 1 : 0);
    EXPECT_EQ(edges.sources, sources);
    EXPECT_EQ(edges.destinations, destinations);
    EXPECT_EQ(edges.source_weights, weighted ? in_weights : Ints(3, -1));
    EXPECT_EQ(edges.destination_weights, weighted ? out_weights : Ints(3, -1));
    Ints first(2, -1);
    MPI_Dist_graph_neighbors(graph, 1, first.data(), MPI_UNWEIGHTED, 0, nullptr, MPI_WEIGHTS_EMPTY);
    EXPECT_EQ(first, (Ints{previous, -1}));
    MPI_Comm_free(&graph);
  }
}

TEST(DistributedGraph, AnyRankMayNameAnyEdge) {
  // Each rank but the first names the edges from the rank before it to rank 0, twice, with weights of their own.
  const int rank = rank_in();
  const int source = rank - 1;
  const int degree = 2;
  const Ints destinations{0, 0};
  const Ints weights{10 * rank, 10 * rank + 1};
  MPI_Comm graph = MPI_COMM_NULL;
  MPI_Dist_graph_create(MPI_COMM_WORLD, rank == 0 ? 0 : 1, &source, &degree, destinations.data(),
                        rank == 0 ? MPI_WEIGHTS_EMPTY : weights.data(), MPI_INFO_NULL, 1, &graph);
  Ints sources;
  Ints source_weights;
  for (int other = 1; rank == 0 && other < size_of(); ++other) {
    sources.insert(sources.end(), {other - 1, other - 1});
    source_weights.insert(source_weights.end(), {10 * other, 10 * other + 1});
  }
  const Edges edges(graph);
  const bool is_last = rank == size_of() - 1;
  EXPECT_EQ(edges.weighted, 1);
  EXPECT_EQ(edges.sources, sources);
  EXPECT_EQ(edges.source_weights, source_weights);
  EXPECT_EQ(edges.destinations, is_last ? Ints() : destinations);
  EXPECT_EQ(edges.destination_weights, is_last ? Ints() : (Ints{10 * rank + 10, 10 * rank + 11}));
  MPI_Comm_free(&graph);
}

TEST(Graphs, MistakesAreNamedAndLeaveNullHandles) {
  const int one = 1;
  const int minus = -1;
  const int zero = 0;
  const int beyond = size_of();
  const auto refused = [](int error_class, const char* text, const std::function<int(MPI_Comm*)>& create) {
    MPI_Comm graph = MPI_COMM_WORLD;
    expect_error(error_class, text, [&] { return create(&graph); });
    EXPECT_EQ(graph, MPI_COMM_NULL);
  };
  const auto adjacent = [&](const int* source, const int* in_weights, const int* out_weights) {
    return [=, &zero](MPI_Comm* graph) {
      return MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, 1, source, in_weights, 1, &zero, out_weights, MPI_INFO_NULL,
                                            0, graph);
    };
  };
  refused(MPI_ERR_RANK, "edges[0] is 1",
          [&](MPI_Comm* graph) { return MPI_Graph_create(MPI_COMM_WORLD, 1, &one, &one, 0, graph); });
  refused(MPI_ERR_ARG, "index[0] is -1",
          [&](MPI_Comm* graph) { return MPI_Graph_create(MPI_COMM_WORLD, 1, &minus, &one, 0, graph); });
  refused(MPI_ERR_RANK, "sources[0] is", adjacent(&beyond, &one, &one));
  refused(MPI_ERR_ARG, "destweights[0] is -1", adjacent(&zero, &one, &minus));
  refused(MPI_ERR_ARG, "sourceweights is MPI_WEIGHTS_EMPTY", adjacent(&zero, MPI_WEIGHTS_EMPTY, &one));
  refused(MPI_ERR_ARG, "only one of", adjacent(&zero, MPI_UNWEIGHTED, &one));
  refused(MPI_ERR_ARG, "degrees[0] is -1", [&](MPI_Comm* graph) {
    return MPI_Dist_graph_create(MPI_COMM_WORLD, 1, &zero, &minus, &zero, MPI_UNWEIGHTED, MPI_INFO_NULL, 0, graph);
  });

  int out = 0;
  expect_error(MPI_ERR_TOPOLOGY, "no graph topology", [&] { return MPI_Graphdims_get(MPI_COMM_WORLD, &out, &out); });
  MPI_Request request = nullptr;
  expect_error(MPI_ERR_TOPOLOGY, "comm has no topology",
               [&] { return MPI_Ineighbor_alltoall(&one, 1, MPI_INT, &out, 1, MPI_INT, MPI_COMM_WORLD, &request); });
  EXPECT_EQ(request, MPI_REQUEST_NULL);
}

}  // namespace
}  // namespace halyard::test
