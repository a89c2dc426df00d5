// Datatypes for Fortran's kinds, found as gfortran's selected_int_kind and selected_real_kind find them.

#include <cfloat>
#include <map>

#include "mpi/api/datatype.h"
#include "mpi/api/mpi_error.h"
#include "mpi/datatype/definition.h"

namespace halyard::mpi {
namespace {

struct IntegerKind {
  int range;
  MPI_Datatype type;
};

struct RealKind {
  int precision;
  int range;
  MPI_Datatype real;
  MPI_Datatype complex;
};

const IntegerKind integer_kinds[] = {
    {2, MPI_INTEGER1}, {4, MPI_INTEGER2}, {9, MPI_INTEGER4}, {18, MPI_INTEGER8}, {38, MPI_INTEGER16}};

const RealKind real_kinds[] = {{6, 37, MPI_REAL4, MPI_COMPLEX8},
                               {15, 307, MPI_REAL8, MPI_COMPLEX16},
                               {LDBL_DIG, -LDBL_MIN_10_EXP, MPI_LONG_DOUBLE, MPI_C_LONG_DOUBLE_COMPLEX},
                               {33, 4931, MPI_REAL16, MPI_COMPLEX32}};

/// The same arguments give the same datatype, since the application cannot free it.
Ref<Datatype> kind_type(int combiner, const std::vector<int>& arguments, MPI_Datatype named) {
  static auto& known = *new std::map<std::pair<int, std::vector<int>>, Ref<Datatype>>;
  Ref<Datatype>& type = known[{combiner, arguments}];
  if (!type) {
    Recipe recipe(combiner);
    recipe.integers = arguments;
    type = resolve<Datatype>(named, "kind").duplicate(std::move(recipe));
  }
  return type;
}

const RealKind& real_kind(int precision, int range) {
  if (precision == MPI_UNDEFINED && range == MPI_UNDEFINED) {
    throw MpiError(MPI_ERR_ARG, "p and r are both MPI_UNDEFINED");
  }
  for (const RealKind& kind : real_kinds) {
    if (precision <= kind.precision && range <= kind.range) return kind;
  }
  const RealKind& widest = std::end(real_kinds)[-1];
  throw MpiError(MPI_ERR_ARG, "p is {} and r is {}, but the widest real kind has {} and {}", precision, range,
                 widest.precision, widest.range);
}

std::vector<MPI_Datatype> sized_types(int typeclass) {
  switch (typeclass) {
    case MPI_TYPECLASS_INTEGER:
      return {MPI_INTEGER1, MPI_INTEGER2, MPI_INTEGER4, MPI_INTEGER8, MPI_INTEGER16};
    case MPI_TYPECLASS_REAL:
      return {MPI_REAL4, MPI_REAL8, MPI_REAL16};
    case MPI_TYPECLASS_COMPLEX:
      return {MPI_COMPLEX8, MPI_COMPLEX16, MPI_COMPLEX32};
    default:
      throw MpiError(MPI_ERR_ARG, "typeclass is {}, which is not MPI_TYPECLASS_INTEGER, _REAL or _COMPLEX", typeclass);
  }
}

}  // namespace

Ref<Datatype> type_create_f90_integer(int r) {
  for (const IntegerKind& kind : integer_kinds) {
    if (r <= kind.range) return kind_type(MPI_COMBINER_F90_INTEGER, {r}, kind.type);
  }
  throw MpiError(MPI_ERR_ARG, "r is {}, but the widest integer kind has {}", r, std::end(integer_kinds)[-1].range);
}

Ref<Datatype> type_create_f90_real(int p, int r) {
  return kind_type(MPI_COMBINER_F90_REAL, {p, r}, real_kind(p, r).real);
}

Ref<Datatype> type_create_f90_complex(int p, int r) {
  return kind_type(MPI_COMBINER_F90_COMPLEX, {p, r}, real_kind(p, r).complex);
}

Ref<Datatype> type_match_size(int typeclass, int size) {
  for (MPI_Datatype handle : sized_types(typeclass)) {
    if (auto& type = resolve<Datatype>(handle, "datatype"); type.size() == size) return type;
  }
  throw MpiError(MPI_ERR_ARG, "size is {}, and no Fortran type of that class has so many bytes", size);
}

}  // namespace halyard::mpi
