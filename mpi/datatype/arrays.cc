// Subarrays and distributed arrays. Both are built one dimension at a time, from the one that varies fastest: each step
// picks some of a row's elements, and gives the result the extent of the whole row.

#include <algorithm>

#include "mpi/api/datatype.h"
#include "mpi/api/mpi_error.h"
#include "mpi/datatype/definition.h"

namespace halyard::mpi {
namespace {

using Pick = FunctionRef<TypeMap(const TypeMap& element, std::size_t dimension)>;

TypeMap build_array(TypeMap element, Integers sizes, int order, Pick pick) {
  if (sizes.size() == 0) throw MpiError(MPI_ERR_ARG, "ndims is 0, but an array has at least one dimension");
  if (order != MPI_ORDER_C && order != MPI_ORDER_FORTRAN) {
    throw MpiError(MPI_ERR_ARG, "order is {}, which is neither MPI_ORDER_C nor MPI_ORDER_FORTRAN", order);
  }
  for (std::size_t step = 0; step < sizes.size(); ++step) {
    const std::size_t dimension = order == MPI_ORDER_FORTRAN ? step : sizes.size() - 1 - step;
    TypeMap row = pick(element, dimension);
    element = resize(std::move(row), 0, extents(element, sizes[dimension]));
  }
  return element;
}

TypeMap slice(const TypeMap& element, Count start, Count length) {
  return repeat(element, length, element.extent(), extents(element, start));
}

void require_at_least(Count least, Count value, const char* array, std::size_t index) {
  if (value < least) throw MpiError(MPI_ERR_ARG, "{}[{}] is {}, but must be at least {}", array, index, value, least);
}

/// One dimension of a distributed array. Blocks are dealt to the processes in turn.
struct Axis {
  Count size;
  Count processes;
  Count block = 1;
  Count coordinate = 0;

  TypeMap share(const TypeMap& element) const {
    const Count whole_blocks = size / block;
    const Count mine = whole_blocks / processes + (coordinate < whole_blocks % processes ? 1 : 0);
    const Count rest = whole_blocks % processes == coordinate ? size % block : 0;
    const TypeMap one = slice(element, 0, mine > 0 ? block : 0);
    const Member members[] = {
        {&one, mine, mine > 1 ? extents(element, processes * block) : 0,
         mine > 0 ? extents(element, coordinate * block) : 0},
        {&element, rest, element.extent(), extents(element, whole_blocks * block)},
    };
    return join(members);
  }
};

Count block_size(const Axis& axis, int distribution, int argument, std::size_t dimension) {
  if (distribution == MPI_DISTRIBUTE_NONE) return std::max<Count>(axis.size, 1);
  if (distribution != MPI_DISTRIBUTE_BLOCK && distribution != MPI_DISTRIBUTE_CYCLIC) {
    throw MpiError(MPI_ERR_ARG, "array_of_distribs[{}] is {}, which is not MPI_DISTRIBUTE_BLOCK, _CYCLIC or _NONE",
                   dimension, distribution);
  }
  const Count least =
      distribution == MPI_DISTRIBUTE_CYCLIC || axis.size == 0 ? 1 : (axis.size - 1) / axis.processes + 1;
  if (argument == MPI_DISTRIBUTE_DFLT_DARG) return least;
  require_at_least(least, argument, "array_of_dargs", dimension);
  return argument;
}

/// The grid of processes is in row-major order, whatever the array's order.
void locate(int rank, int size, std::vector<Axis>& axes) {
  if (rank < 0 || rank >= size) throw MpiError(MPI_ERR_RANK, "rank is {}, but size is {}", rank, size);
  double grid = 1;
  Count rest = rank;
  for (auto axis = axes.rbegin(); axis != axes.rend(); ++axis) {
    axis->coordinate = rest % axis->processes;
    rest /= axis->processes;
    grid *= static_cast<double>(axis->processes);
  }
  if (grid != size) throw MpiError(MPI_ERR_ARG, "array_of_psizes makes {} processes, but size is {}", grid, size);
}

}  // namespace

Ref<Datatype> type_create_subarray(int ndims, Integers sizes, Integers subsizes, Integers starts, int order,
                                   Datatype& oldtype, Width width) {
  const auto pick = [&](const TypeMap& element, std::size_t dimension) {
    require_at_least(0, sizes[dimension], "array_of_sizes", dimension);
    require_at_least(0, subsizes[dimension], "array_of_subsizes", dimension);
    require_at_least(0, starts[dimension], "array_of_starts", dimension);
    if (starts[dimension] > sizes[dimension] - subsizes[dimension]) {
      throw MpiError(MPI_ERR_ARG, "in dimension {}, {} elements from index {} on do not fit an array of {}", dimension,
                     subsizes[dimension], starts[dimension], sizes[dimension]);
    }
    return slice(element, starts[dimension], subsizes[dimension]);
  };
  Recipe recipe(MPI_COMBINER_SUBARRAY, width);
  recipe.integers.push_back(ndims);
  for (const Integers& values : {sizes, subsizes, starts}) recipe.add_counts(values);
  recipe.integers.push_back(order);
  recipe.add_type(oldtype);
  return make_datatype(build_array(oldtype.map(), sizes, order, pick), std::move(recipe));
}

Ref<Datatype> type_create_darray(int size, int rank, int ndims, Integers gsizes, std::span<const int> distribs,
                                 std::span<const int> dargs, std::span<const int> psizes, int order, Datatype& oldtype,
                                 Width width) {
  std::vector<Axis> axes;
  for (std::size_t dimension = 0; dimension < gsizes.size(); ++dimension) {
    require_at_least(0, gsizes[dimension], "array_of_gsizes", dimension);
    require_at_least(1, psizes[dimension], "array_of_psizes", dimension);
    Axis& axis = axes.emplace_back(Axis{gsizes[dimension], psizes[dimension]});
    axis.block = block_size(axis, distribs[dimension], dargs[dimension], dimension);
  }
  locate(rank, size, axes);

  Recipe recipe(MPI_COMBINER_DARRAY, width);
  recipe.integers = {size, rank, ndims};
  recipe.add_counts(gsizes);
  for (const auto values : {distribs, dargs, psizes}) {
    recipe.integers.insert(recipe.integers.end(), values.begin(), values.end());
  }
  recipe.integers.push_back(order);
  recipe.add_type(oldtype);
  const auto pick = [&](const TypeMap& element, std::size_t dimension) { return axes[dimension].share(element); };
  return make_datatype(build_array(oldtype.map(), gsizes, order, pick), std::move(recipe));
}

}  // namespace halyard::mpi
