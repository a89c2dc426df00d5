#pragma once

#include <string>
#include <vector>

#include "mpi/attribute/attributes.h"
#include "mpi/datatype/datatype.h"
#include "mpi/datatype/type_map.h"

namespace halyard::mpi {

/// Copying and freeing a datatype take some stack for each level.
inline constexpr int deepest_nesting = 10'000;

/// A constructor's arguments, as MPI_Type_get_contents gives them back.
struct Recipe {
  explicit Recipe(int combiner, Width width = Width::normal) : combiner(combiner), width(width) {}

  /// For an argument that is an `int`, or an `MPI_Aint`, except in the large-count form.
  void add_count(Count value);
  void add_counts(Integers values);
  void add_address(Count value);
  void add_addresses(Integers values);
  void add_type(Datatype& type);

  /// Whether the standard counts the datatype as predefined, so that it is never freed.
  bool is_permanent() const {
    return combiner == MPI_COMBINER_NAMED || combiner == MPI_COMBINER_F90_INTEGER ||
           combiner == MPI_COMBINER_F90_REAL || combiner == MPI_COMBINER_F90_COMPLEX;
  }

  int combiner;
  Width width;
  int depth = 0;
  std::vector<int> integers;
  std::vector<MPI_Aint> addresses;
  std::vector<Count> large_counts;
  std::vector<Ref<Datatype>> types;
};

/// What never changes about a datatype.
struct Definition {
  TypeMap map;
  Recipe recipe;
};

struct Labels {
  std::string name;
  Attributes attributes{KeyKind::datatype};
};

Ref<Datatype> make_datatype(TypeMap map, Recipe recipe);

/// Of a constant of mpi.h; empty for any other handle.
std::string_view standard_name(MPI_Datatype handle);

/// What attribute callbacks are told their object is.
inline int owner_of(Datatype& type) { return static_cast<int>(index_of(handle_of(type))); }

}  // namespace halyard::mpi
