// Sizes, bounds, addresses, and how a datatype was made.

#include <algorithm>

#include "mpi/api/arguments.h"
#include "mpi/api/datatype.h"
#include "mpi/datatype/definition.h"
#include "mpi/p2p/status.h"

namespace halyard::mpi {
namespace {

const Recipe& normal_recipe(const Datatype& type, const char* function) {
  if (type.recipe().width == Width::large) {
    throw MpiError(MPI_ERR_TYPE, "datatype was made by a large-count constructor").note("use {}_c", function);
  }
  return type.recipe();
}

void require_room(std::size_t needed, Count room, const char* name) {
  if (static_cast<Count>(needed) > room) {
    throw MpiError(MPI_ERR_ARG, "{} is {}, but the datatype has {}", name, room, needed);
  }
}

}  // namespace

Count type_size(Datatype& datatype) { return datatype.size(); }

void type_get_extent(Datatype& datatype, Count& lb, Count& extent) {
  lb = datatype.lower_bound();
  extent = datatype.extent();
}

void type_get_true_extent(Datatype& datatype, Count& true_lb, Count& true_extent) {
  true_lb = datatype.true_lower_bound();
  true_extent = datatype.true_extent();
}

void type_get_envelope(Datatype& datatype, int& num_integers, int& num_addresses, int& num_datatypes, int& combiner) {
  const Recipe& recipe = normal_recipe(datatype, "MPI_Type_get_envelope");
  num_integers = narrow<int>(std::ssize(recipe.integers), "num_integers");
  num_addresses = static_cast<int>(recipe.addresses.size());
  num_datatypes = static_cast<int>(recipe.types.size());
  combiner = recipe.combiner;
}

void type_get_envelope_c(Datatype& datatype, Count& num_integers, Count& num_addresses, Count& num_large_counts,
                         Count& num_datatypes, int& combiner) {
  const Recipe& recipe = datatype.recipe();
  num_integers = std::ssize(recipe.integers);
  num_addresses = std::ssize(recipe.addresses);
  num_large_counts = std::ssize(recipe.large_counts);
  num_datatypes = std::ssize(recipe.types);
  combiner = recipe.combiner;
}

void type_get_contents(Datatype& datatype, int max_integers, int max_addresses, int max_datatypes,
                       std::span<int> integers, std::span<MPI_Aint> addresses, std::span<MPI_Datatype> datatypes) {
  normal_recipe(datatype, "MPI_Type_get_contents");
  type_get_contents_c(datatype, max_integers, max_addresses, 0, max_datatypes, integers, addresses, {}, datatypes);
}

void type_get_contents_c(Datatype& datatype, Count max_integers, Count max_addresses, Count max_large_counts,
                         Count max_datatypes, std::span<int> integers, std::span<MPI_Aint> addresses,
                         std::span<MPI_Count> large_counts, std::span<MPI_Datatype> datatypes) {
  const Recipe& recipe = datatype.recipe();
  if (recipe.combiner == MPI_COMBINER_NAMED) {
    throw MpiError(MPI_ERR_TYPE, "{} is predefined, and has no contents", standard_name(handle_of(datatype)));
  }
  require_room(recipe.integers.size(), max_integers, "max_integers");
  require_room(recipe.addresses.size(), max_addresses, "max_addresses");
  require_room(recipe.large_counts.size(), max_large_counts, "max_large_counts");
  require_room(recipe.types.size(), max_datatypes, "max_datatypes");
  std::copy(recipe.integers.begin(), recipe.integers.end(), integers.begin());
  std::copy(recipe.addresses.begin(), recipe.addresses.end(), addresses.begin());
  std::copy(recipe.large_counts.begin(), recipe.large_counts.end(), large_counts.begin());
  // Each derived one is a new object, so that freeing it leaves the original's attributes alone.
  std::transform(recipe.types.begin(), recipe.types.end(), datatypes.begin(), [](const Ref<Datatype>& type) {
    return type->recipe().is_permanent() ? handle_of(*type) : publish(type->clone());
  });
}

Count get_elements(const MPI_Status& status, Datatype& datatype) {
  const Count bytes = status_bytes(status);
  if (datatype.size() == 0) return bytes == 0 ? 0 : MPI_UNDEFINED;
  return datatype.map().signature.elements_in(bytes).value_or(MPI_UNDEFINED);
}

void status_set_elements(MPI_Status& status, Datatype& datatype, Count count) {
  not_negative(count, "count", MPI_ERR_COUNT);
  const auto bytes = datatype.size() == 0 ? std::optional<Count>(0) : datatype.map().signature.bytes_in(count);
  if (!bytes) throw MpiError(MPI_ERR_COUNT, "count is {}, and the size of so many elements exceeds 64 bits", count);
  set_status_bytes(status, *bytes);
}

Count get_address(const void* location) { return reinterpret_cast<MPI_Aint>(location); }

MPI_Aint aint_add(Count base, Count disp) {
  return static_cast<MPI_Aint>(static_cast<std::uintptr_t>(base) + static_cast<std::uintptr_t>(disp));
}

MPI_Aint aint_diff(Count addr1, Count addr2) {
  return static_cast<MPI_Aint>(static_cast<std::uintptr_t>(addr1) - static_cast<std::uintptr_t>(addr2));
}

}  // namespace halyard::mpi
