// The constructors that place blocks of older datatypes.

#include "mpi/api/datatype.h"
#include "mpi/api/mpi_error.h"
#include "mpi/datatype/definition.h"

namespace halyard::mpi {
namespace {

Count block_length(Integers lengths, std::size_t index) {
  if (lengths[index] < 0) {
    throw MpiError(MPI_ERR_ARG, "array_of_blocklengths[{}] is {}, but cannot be negative", index, lengths[index]);
  }
  return lengths[index];
}

Ref<Datatype> make_vector(Recipe recipe, Count count, Count length, Count stride, Datatype& old) {
  const bool in_bytes = recipe.combiner == MPI_COMBINER_HVECTOR;
  recipe.add_count(count);
  recipe.add_count(length);
  in_bytes ? recipe.add_address(stride) : recipe.add_count(stride);
  recipe.add_type(old);
  const TypeMap block = repeat(old.map(), length, old.extent());
  return make_datatype(repeat(block, count, in_bytes ? stride : extents(old.map(), stride)), std::move(recipe));
}

/// Of the arguments, `recipe` holds all that come before the displacements.
Ref<Datatype> make_indexed(Recipe recipe, FunctionRef<Count(std::size_t)> length, Integers displacements,
                           Datatype& old) {
  const bool in_bytes = recipe.combiner == MPI_COMBINER_HINDEXED || recipe.combiner == MPI_COMBINER_HINDEXED_BLOCK;
  in_bytes ? recipe.add_addresses(displacements) : recipe.add_counts(displacements);
  recipe.add_type(old);
  const TypeMap& map = old.map();
  std::vector<Member> members(displacements.size());
  for (std::size_t index = 0; index < members.size(); ++index) {
    const Count offset = in_bytes ? displacements[index] : extents(map, displacements[index]);
    members[index] = {&map, length(index), map.extent(), offset};
  }
  return make_datatype(join(members), std::move(recipe));
}

Ref<Datatype> make_indexed(Recipe recipe, Count count, Integers lengths, Integers displacements, Datatype& old) {
  recipe.add_count(count);
  recipe.add_counts(lengths);
  const auto length = [&](std::size_t index) { return block_length(lengths, index); };
  return make_indexed(std::move(recipe), length, displacements, old);
}

Ref<Datatype> make_indexed(Recipe recipe, Count count, Count length, Integers displacements, Datatype& old) {
  recipe.add_count(count);
  recipe.add_count(length);
  const auto same_length = [=](std::size_t /*index*/) { return length; };
  return make_indexed(std::move(recipe), same_length, displacements, old);
}

Datatype& member_type(std::span<const MPI_Datatype> types, std::size_t index) {
  const bool is_valid = Handles<Datatype>::table.find(types[index]) != nullptr;
  return resolve<Datatype>(types[index], is_valid ? "" : format("array_of_types[{}]", index).c_str());
}

}  // namespace

Ref<Datatype> type_contiguous(Count count, Datatype& oldtype, Width width) {
  Recipe recipe(MPI_COMBINER_CONTIGUOUS, width);
  recipe.add_count(count);
  recipe.add_type(oldtype);
  return make_datatype(repeat(oldtype.map(), count, oldtype.extent()), std::move(recipe));
}

Ref<Datatype> type_vector(Count count, Count blocklength, Count stride, Datatype& oldtype, Width width) {
  return make_vector(Recipe(MPI_COMBINER_VECTOR, width), count, blocklength, stride, oldtype);
}

Ref<Datatype> type_create_hvector(Count count, Count blocklength, Count stride, Datatype& oldtype, Width width) {
  return make_vector(Recipe(MPI_COMBINER_HVECTOR, width), count, blocklength, stride, oldtype);
}

Ref<Datatype> type_indexed(Count count, Integers lengths, Integers displacements, Datatype& oldtype, Width width) {
  return make_indexed(Recipe(MPI_COMBINER_INDEXED, width), count, lengths, displacements, oldtype);
}

Ref<Datatype> type_create_hindexed(Count count, Integers lengths, Integers displacements, Datatype& oldtype,
                                   Width width) {
  return make_indexed(Recipe(MPI_COMBINER_HINDEXED, width), count, lengths, displacements, oldtype);
}

Ref<Datatype> type_create_indexed_block(Count count, Count blocklength, Integers displacements, Datatype& oldtype,
                                        Width width) {
  return make_indexed(Recipe(MPI_COMBINER_INDEXED_BLOCK, width), count, blocklength, displacements, oldtype);
}

Ref<Datatype> type_create_hindexed_block(Count count, Count blocklength, Integers displacements, Datatype& oldtype,
                                         Width width) {
  return make_indexed(Recipe(MPI_COMBINER_HINDEXED_BLOCK, width), count, blocklength, displacements, oldtype);
}

Ref<Datatype> type_create_struct(Count count, Integers lengths, Integers displacements,
                                 std::span<const MPI_Datatype> types, Width width) {
  Recipe recipe(MPI_COMBINER_STRUCT, width);
  recipe.add_count(count);
  recipe.add_counts(lengths);
  recipe.add_addresses(displacements);
  std::vector<Member> members(types.size());
  for (std::size_t index = 0; index < members.size(); ++index) {
    Datatype& type = member_type(types, index);
    recipe.add_type(type);
    members[index] = {&type.map(), block_length(lengths, index), type.extent(), displacements[index]};
  }
  return make_datatype(join(members), std::move(recipe));
}

Ref<Datatype> type_create_resized(Datatype& oldtype, Count lb, Count extent, Width width) {
  Recipe recipe(MPI_COMBINER_RESIZED, width);
  recipe.add_address(lb);
  recipe.add_address(extent);
  recipe.add_type(oldtype);
  return make_datatype(resize(oldtype.map(), lb, extent), std::move(recipe));
}

}  // namespace halyard::mpi
