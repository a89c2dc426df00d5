// Graphs of which each rank knows only its own edges.

#include <algorithm>
#include <numeric>

#include "mpi/api/arguments.h"
#include "mpi/api/coll.h"
#include "mpi/api/topo.h"
#include "mpi/topo/topology.h"

namespace halyard::mpi {
namespace {

/// A rank's edges in one direction.
struct Ends {
  std::vector<int> ranks;
  std::vector<int> weights;  ///< Empty if the graph has none.
};

class DistributedGraph : public Topology {
 public:
  DistributedGraph(Ends sources, Ends destinations, bool is_weighted)
      : sources_(std::move(sources)), destinations_(std::move(destinations)), is_weighted_(is_weighted) {}

  int kind() const override { return MPI_DIST_GRAPH; }
  const Ends& sources() const { return sources_; }
  const Ends& destinations() const { return destinations_; }
  bool is_weighted() const { return is_weighted_; }

 private:
  Adjacency adjacency(const Comm& /*comm*/) const override {
    return Adjacency::in_order(sources_.ranks, destinations_.ranks);
  }

  Ends sources_;
  Ends destinations_;
  bool is_weighted_;
};

const DistributedGraph& distributed_graph_of(const Comm& comm) {
  return static_cast<const DistributedGraph&>(
      required_topology(comm, MPI_DIST_GRAPH, "distributed graph", "MPI_Dist_graph_create"));
}

void refuse_empty(const int* weights, Count edges, const char* name) {
  if (weights != MPI_WEIGHTS_EMPTY || edges == 0) return;
  throw MpiError(MPI_ERR_ARG, "{} is MPI_WEIGHTS_EMPTY, but there are {} edges", name, edges);
}

void refuse_negative(std::span<const int> values, const char* name) {
  for (std::size_t index = 0; index < values.size(); ++index) {
    if (values[index] < 0) throw_negative(values[index], halyard::format("{}[{}]", name, index).c_str(), MPI_ERR_ARG);
  }
}

Ends checked_ends(std::span<const int> ranks, const int* weights, const char* weights_name) {
  Ends ends{{ranks.begin(), ranks.end()}, {}};
  if (weights == MPI_UNWEIGHTED) return ends;
  refuse_empty(weights, std::ssize(ranks), weights_name);
  const auto given = checked_array(weights, std::ssize(ranks), weights_name);
  refuse_negative(given, weights_name);
  ends.weights.assign(given.begin(), given.end());
  return ends;
}

/// MPI_PROC_NULL may hold a place among a rank's own neighbours, as it does in a grid.
void check_neighbours(std::span<const int> ranks, const Comm& comm, const char* name) {
  std::vector<int> real(ranks.begin(), ranks.end());
  std::ranges::replace(real, MPI_PROC_NULL, 0);
  check_ranks(real, comm.size(), name);
}

void put_ends(const Ends& ends, int room, int* ranks, int* weights, const char* name, const char* weights_name) {
  copy_first(ends.ranks, ranks, room, name);
  if (weights == MPI_UNWEIGHTED) return;
  refuse_empty(weights, std::min<Count>(room, std::ssize(ends.weights)), weights_name);
  copy_first(ends.weights, weights, room, weights_name);
}

Ref<Comm> with_graph(Comm& parent, Ends sources, Ends destinations, bool is_weighted, const Info* info) {
  const auto graph = make_ref<DistributedGraph>(std::move(sources), std::move(destinations), is_weighted);
  auto child = split_into(*graph, parent, 0);
  child->add_hints(info);
  return child;
}

/// What the rank at one end of an edge is told of it. It travels as ints.
struct Notice {
  int is_outgoing;
  int other_end;
  int weight;
};

/// Gives each rank the notices that are meant for it, in the order of their senders. Both ends of repeated edges thus
/// list them in the same order.
std::vector<Notice> distribute(const std::vector<std::vector<Notice>>& by_rank, Comm& comm) {
  constexpr Count ints = sizeof(Notice) / sizeof(int);
  const auto starts_of = [](const std::vector<Count>& counts) {
    std::vector<Count> starts(counts.size() + 1);
    std::partial_sum(counts.begin(), counts.end(), starts.begin() + 1);
    return starts;
  };
  std::vector<Notice> sent;
  std::vector<Count> sent_counts;
  for (const std::vector<Notice>& notices : by_rank) {
    sent.insert(sent.end(), notices.begin(), notices.end());
    sent_counts.push_back(ints * std::ssize(notices));
  }
  std::vector<Count> received_counts(by_rank.size());
  alltoall({sent_counts.data(), 1, MPI_INT64_T, {}},
           UncheckedData{received_counts.data(), 1, MPI_INT64_T, {}}.checked(), comm, Form::blocking);

  const std::vector<Count> sent_starts = starts_of(sent_counts);
  const std::vector<Count> received_starts = starts_of(received_counts);
  std::vector<Notice> received(received_starts.back() / ints);
  alltoallv(sent.data(), Integers(sent_counts), Integers(sent_starts), MPI_INT, received.data(),
            Integers(received_counts), Integers(received_starts), MPI_INT, comm, Form::blocking);
  return received;
}

}  // namespace

Ref<Comm> dist_graph_create_adjacent(Comm& comm_old, int /*indegree*/, std::span<const int> sources,
                                     const int* sourceweights, int /*outdegree*/, std::span<const int> destinations,
                                     const int* destweights, const Info* info, bool /*reorder*/) {
  require_intra(comm_old);
  check_neighbours(sources, comm_old, "sources");
  check_neighbours(destinations, comm_old, "destinations");
  const bool is_weighted = sourceweights != MPI_UNWEIGHTED && destweights != MPI_UNWEIGHTED;
  Ends in = checked_ends(sources, sourceweights, "sourceweights");
  Ends out = checked_ends(destinations, destweights, "destweights");
  if (!is_weighted && !(in.weights.empty() && out.weights.empty())) {
    throw MpiError(MPI_ERR_ARG, "only one of sourceweights and destweights is MPI_UNWEIGHTED");
  }
  return with_graph(comm_old, std::move(in), std::move(out), is_weighted, info);
}

Ref<Comm> dist_graph_create(Comm& comm_old, int n, std::span<const int> sources, std::span<const int> degrees,
                            const int* destinations, const int* weights, const Info* info, bool /*reorder*/) {
  require_intra(comm_old);
  check_ranks(sources, comm_old.size(), "sources");
  refuse_negative(degrees, "degrees");
  const Count total = std::accumulate(degrees.begin(), degrees.end(), Count{0});
  const Ends given = checked_ends(checked_array(destinations, total, "destinations"), weights, "weights");
  check_ranks(given.ranks, comm_old.size(), "destinations");
  const bool is_weighted = weights != MPI_UNWEIGHTED;

  std::vector<std::vector<Notice>> notices(comm_old.size());
  std::size_t edge = 0;
  for (int index = 0; index < n; ++index) {
    for (const std::size_t end = edge + degrees[index]; edge < end; ++edge) {
      const int weight = is_weighted ? given.weights[edge] : 0;
      notices[sources[index]].push_back({1, given.ranks[edge], weight});
      notices[given.ranks[edge]].push_back({0, sources[index], weight});
    }
  }
  Ends in;
  Ends out;
  for (const Notice& notice : distribute(notices, comm_old)) {
    Ends& ends = notice.is_outgoing != 0 ? out : in;
    ends.ranks.push_back(notice.other_end);
    if (is_weighted) ends.weights.push_back(notice.weight);
  }
  return with_graph(comm_old, std::move(in), std::move(out), is_weighted, info);
}

void dist_graph_neighbors_count(Comm& comm, int& indegree, int& outdegree, bool& weighted) {
  const DistributedGraph& graph = distributed_graph_of(comm);
  indegree = static_cast<int>(graph.sources().ranks.size());
  outdegree = static_cast<int>(graph.destinations().ranks.size());
  weighted = graph.is_weighted();
}

void dist_graph_neighbors(Comm& comm, int maxindegree, int* sources, int* sourceweights, int maxoutdegree,
                          int* destinations, int* destweights) {
  const DistributedGraph& graph = distributed_graph_of(comm);
  put_ends(graph.sources(), maxindegree, sources, sourceweights, "sources", "sourceweights");
  put_ends(graph.destinations(), maxoutdegree, destinations, destweights, "destinations", "destweights");
}

}  // namespace halyard::mpi
