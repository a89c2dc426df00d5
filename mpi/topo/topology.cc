#include "mpi/topo/topology.h"

#include <algorithm>

#include "mpi/api/arguments.h"
#include "mpi/api/comm.h"
#include "mpi/api/topo.h"

namespace halyard::mpi {

const Neighbourhood& Topology::neighbourhood(const Comm& comm) {
  if (!comm.topology()) {
    throw MpiError(MPI_ERR_TOPOLOGY, "comm has no topology")
        .note("pass a communicator from MPI_Cart_create, MPI_Graph_create or MPI_Dist_graph_create");
  }
  Topology& topology = *comm.topology();
  if (!topology.neighbourhood_) topology.neighbourhood_.emplace(topology.adjacency(comm), comm.rank(), comm.size());
  return *topology.neighbourhood_;
}

const Topology& required_topology(const Comm& comm, int kind, const char* adjective, const char* maker) {
  if (!comm.topology() || comm.topology()->kind() != kind) {
    throw MpiError(MPI_ERR_TOPOLOGY, "comm has no {} topology", adjective)
        .note("pass the communicator that {} made", maker);
  }
  return *comm.topology();
}

Ref<Comm> split_into(Topology& topology, Comm& parent, int color) {
  auto child = comm_split(parent, color, parent.rank());
  if (child) child->set_topology(topology);
  return child;
}

void check_ranks(std::span<const int> ranks, int size, const char* name) {
  for (std::size_t index = 0; index < ranks.size(); ++index) {
    if (ranks[index] >= 0 && ranks[index] < size) continue;
    throw MpiError(MPI_ERR_RANK, "{}[{}] is {}, but the graph has ranks 0 to {}", name, index, ranks[index], size - 1);
  }
}

void copy_first(std::span<const int> values, int* output, int room, const char* name) {
  const auto filled = checked_array(output, std::min<Count>(room, std::ssize(values)), name);
  std::ranges::copy(values.first(filled.size()), filled.begin());
}

int topo_test(Comm& comm) { return comm.topology() ? comm.topology()->kind() : MPI_UNDEFINED; }

}  // namespace halyard::mpi
