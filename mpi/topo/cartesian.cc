#include <algorithm>
#include <vector>

#include "mpi/api/arguments.h"
#include "mpi/api/topo.h"
#include "mpi/topo/topology.h"

namespace halyard::mpi {
namespace {

struct Axis {
  int length;
  bool is_periodic;
  int stride = 1;  ///< Ranks between neighbours along it.

  int coordinate_of(int rank) const { return rank / stride % length; }
  /// Empty beyond the end of an axis that is not periodic.
  std::optional<int> wrap(Count coordinate) const {
    if (!is_periodic && (coordinate < 0 || coordinate >= length)) return std::nullopt;
    return static_cast<int>((coordinate % length + length) % length);
  }
  /// The rank that lies so far from `rank` along it, or MPI_PROC_NULL.
  int shift(int rank, Count distance) const {
    const int here = coordinate_of(rank);
    const auto there = wrap(here + distance);
    return there ? rank + (*there - here) * stride : MPI_PROC_NULL;
  }
};

/// Ranks lie in row-major order.
class Grid : public Topology {
 public:
  explicit Grid(std::vector<Axis> axes) : axes_(std::move(axes)) {
    for (auto axis = axes_.rbegin(); axis != axes_.rend(); ++axis)
      axis->stride = std::exchange(size_, size_ * axis->length);
  }

  int kind() const override { return MPI_CART; }
  int size() const { return size_; }
  int dimensions() const { return static_cast<int>(axes_.size()); }
  const Axis& operator[](int dimension) const { return axes_[dimension]; }

 private:
  // What is sent downwards arrives from above. That tells the two messages apart where both neighbours along an axis
  // are one rank.
  Adjacency adjacency(const Comm& comm) const override {
    Adjacency adjacency;
    for (int dimension = 0; dimension < dimensions(); ++dimension) {
      const Neighbour below{axes_[dimension].shift(comm.rank(), -1), 2 * dimension};
      const Neighbour above{axes_[dimension].shift(comm.rank(), 1), 2 * dimension + 1};
      adjacency.destinations.insert(adjacency.destinations.end(), {below, above});
      adjacency.sources.insert(adjacency.sources.end(), {above, below});
    }
    return adjacency;
  }

  std::vector<Axis> axes_;
  int size_ = 1;
};

const Grid& grid_of(const Comm& comm) {
  return static_cast<const Grid&>(required_topology(comm, MPI_CART, "Cartesian", "MPI_Cart_create"));
}

Ref<Grid> checked_grid(const Comm& comm, int ndims, std::span<const int> dims, std::span<const int> periods) {
  require_intra(comm);
  not_negative(ndims, "ndims", MPI_ERR_DIMS);
  std::vector<Axis> axes;
  Count size = 1;
  for (int dimension = 0; dimension < ndims; ++dimension) {
    const int length = dims[dimension];
    if (length <= 0) throw MpiError(MPI_ERR_DIMS, "dims[{}] is {}, but must be positive", dimension, length);
    size *= length;
    if (size > comm.size()) {
      throw MpiError(MPI_ERR_ARG, "the grid needs at least {} ranks, but the communicator has {}", size, comm.size());
    }
    axes.push_back({length, periods[dimension] != 0});
  }
  return make_ref<Grid>(std::move(axes));
}

std::span<int> one_per_axis(const Grid& grid, int maxdims, int* array, const char* name) {
  if (maxdims < grid.dimensions()) {
    throw MpiError(MPI_ERR_ARG, "maxdims is {}, but the grid has {} dimensions", maxdims, grid.dimensions());
  }
  return checked_array(array, grid.dimensions(), name);
}

}  // namespace

Ref<Comm> cart_create(Comm& comm_old, int ndims, std::span<const int> dims, std::span<const int> periods,
                      bool /*reorder*/) {
  const auto grid = checked_grid(comm_old, ndims, dims, periods);
  return split_into(*grid, comm_old, comm_old.rank() < grid->size() ? 0 : MPI_UNDEFINED);
}

int cart_map(Comm& comm, int ndims, std::span<const int> dims, std::span<const int> periods) {
  return comm.rank() < checked_grid(comm, ndims, dims, periods)->size() ? comm.rank() : MPI_UNDEFINED;
}

Ref<Comm> cart_sub(Comm& comm, const int* remain_dims) {
  const Grid& grid = grid_of(comm);
  const auto remains = checked_array(remain_dims, grid.dimensions(), "remain_dims");
  std::vector<Axis> kept;
  int origin = comm.rank();
  for (int dimension = 0; dimension < grid.dimensions(); ++dimension) {
    if (remains[dimension] == 0) continue;
    kept.push_back(grid[dimension]);
    origin -= grid[dimension].coordinate_of(comm.rank()) * grid[dimension].stride;
  }
  return split_into(*make_ref<Grid>(std::move(kept)), comm, origin);
}

int cartdim_get(Comm& comm) { return grid_of(comm).dimensions(); }

void cart_get(Comm& comm, int maxdims, int* dims, int* periods, int* coords) {
  const Grid& grid = grid_of(comm);
  const auto lengths = one_per_axis(grid, maxdims, dims, "dims");
  const auto flags = one_per_axis(grid, maxdims, periods, "periods");
  for (int dimension = 0; dimension < grid.dimensions(); ++dimension) {
    lengths[dimension] = grid[dimension].length;
    flags[dimension] = grid[dimension].is_periodic ? 1 : 0;
  }
  cart_coords(comm, comm.rank(), maxdims, coords);
}

int cart_rank(Comm& comm, const int* coords) {
  const Grid& grid = grid_of(comm);
  const auto coordinates = checked_array(coords, grid.dimensions(), "coords");
  int rank = 0;
  for (int dimension = 0; dimension < grid.dimensions(); ++dimension) {
    const auto coordinate = grid[dimension].wrap(coordinates[dimension]);
    if (!coordinate) {
      throw MpiError(MPI_ERR_ARG, "coords[{}] is {}, but that dimension runs from 0 to {} and is not periodic",
                     dimension, coordinates[dimension], grid[dimension].length - 1);
    }
    rank += *coordinate * grid[dimension].stride;
  }
  return rank;
}

void cart_coords(Comm& comm, int rank, int maxdims, int* coords) {
  const Grid& grid = grid_of(comm);
  if (!is_peer(rank, comm)) throw_bad_rank(rank, "rank", comm, MPI_ERR_RANK);
  const auto coordinates = one_per_axis(grid, maxdims, coords, "coords");
  for (int dimension = 0; dimension < grid.dimensions(); ++dimension)
    coordinates[dimension] = grid[dimension].coordinate_of(rank);
}

void cart_shift(Comm& comm, int direction, int disp, int& rank_source, int& rank_dest) {
  const Grid& grid = grid_of(comm);
  if (direction < 0 || direction >= grid.dimensions()) {
    throw MpiError(MPI_ERR_DIMS, "direction is {}, but the grid has {} dimensions", direction, grid.dimensions());
  }
  rank_source = grid[direction].shift(comm.rank(), -Count{disp});
  rank_dest = grid[direction].shift(comm.rank(), disp);
}

}  // namespace halyard::mpi
